import { ANYONE, type Audience } from '../../audience/audience.ts';
import { Rulebook } from '../../config/rulebook.ts';
import { configSchema } from '../../config/schema/index.ts';
import type { Core } from '../../operations/core/core.ts';
import { type CallSheet, sheetOfCall } from '../../operations/sheets/call.ts';
import { sheetOfTask } from '../../operations/sheets/task.ts';
import { newCall } from '../../rules/calls/new-call.ts';
import { type Facts, factsWithoutHistory } from '../../rules/facts.ts';
import { create } from '../../rules/tasks/create.ts';
import type { CallDocument } from '../../wire/calls.ts';
import { personAudience } from '../audiences.ts';
import { bodyOf } from '../calls/body.ts';
import { burstCardOf } from '../calls/burst.ts';
import { cardOf, reminderOf } from '../calls/card.ts';
import { doubtsCardOf } from '../calls/doubts.ts';
import { fieldsOf } from '../calls/edit-fields.ts';
import { pageOf, pagesOf } from '../calls/review.ts';
import { findingForm } from '../layout/finding-form.ts';
import { aside } from '../layout/words.ts';
import type { Surface } from '../platform.ts';
import { cardOfTask } from '../tasks/card.ts';
import { type Block, type Button, ROOM, type View } from '../view.ts';
import { ViewContext } from '../view-context.ts';

/** The verb of every button on a sample. */
export const SAMPLE_VERB = 'live-check';
export const SAMPLE_TAG = 'live-check';

const LONG = 'long';
const AGENT = 'sample-agent';
const TOOL = 'sample.show';
const EFFECT = 'A sample from signoff check --live. No agent asked for it, and its buttons decide nothing.';

/** What some client is known or feared to read as markup. Each name says what its reader should see. */
const AWKWARD = {
  'two-stars': 'ls /srv/*/cache/*',
  'four-underscores': 'pkg/__init__.py',
  'ends-in-a-bracket': 'echo hi[](; echo bye)',
  'two-addresses': '[a@example.com](mailto:b@example.org)',
  'amp-and-lt-spelled-out': '&amp; &lt;',
  'two-pairs-of-braces': '{{DATE(2030-01-15T09:00:00Z)}} {{TIME(2030-01-15T09:00:00Z)}}',
  'no-mention-or-emoji': '<!here> @here <at>all</at> :smile:',
  'indented-second-line': 'first\n    second',
  'ends-in-END': `https://example.com/${'long'.repeat(20)}/END`,
};

const STRUCTURED = {
  file_path: 'jobs/retry.py',
  old_string: 'def send():\n    for n in range(3):\n        pay()\n',
  new_string: 'def send():\n    for n in range(5):\n        pay()\n',
  rows: [1, 2, 3].map((number) => ({ invoice: `INV-${number}`, amount: 100 * number })),
  attachment: Buffer.alloc(600, 0xe9).toString('base64'),
};

/** No platform says how it counts a message's size, and these take the most bytes for their length. */
const filling = (lines: number) => ({
  filler: Array.from({ length: lines }, () => '見本'.repeat(40)).join('\n'),
  'last-line': 'This is the end of the long card.',
});

/** Whatever a button would have done, it only tells the check that it was pressed. */
class SampleContext extends ViewContext {
  constructor(
    core: Core,
    audience: Audience,
    override readonly rulebook: Rulebook,
  ) {
    super(core, audience);
  }

  override button(...[label, [, ref = ''], look]: Parameters<ViewContext['button']>): Button {
    return super.button(label, [SAMPLE_VERB, look?.opensDialog ? 'open' : 'press', ref], look);
  }
}

export interface Sample {
  name: string;
  surface: Surface;
  view: View;
}

/** Made-up calls under a made-up config, drawn by the code that draws real ones. Nothing of them is stored. */
export class Samples {
  readonly #facts: Facts;
  readonly #message: ViewContext;
  readonly #dialog: ViewContext;
  readonly #outsiders: ViewContext;

  constructor(core: Core, person: string) {
    const config = configSchema.parse({
      people: { [person]: core.rulebook.directory.idsOf(person) },
      agents: { [AGENT]: { key: 'none', owner: person, approvers: [person], allowed_tools: [TOOL] } },
      tools: { [TOOL]: { effect: EFFECT, schema: { type: 'object' } } },
    });
    const rulebook = new Rulebook(config);
    this.#facts = factsWithoutHistory(rulebook, AGENT, core.store.now());
    this.#message = new SampleContext(core, personAudience(person), rulebook);
    this.#dialog = new SampleContext(core, personAudience(person, true, true), rulebook);
    this.#outsiders = new SampleContext(core, ANYONE, rulebook);
  }

  awkwardCard(): View {
    return cardOf(this.#message, this.#call(AWKWARD));
  }

  /** The same card after a decision. */
  closedCard(): View {
    return cardOf(this.#message, { ...this.#call(AWKWARD), state: 'cancelled', because: 'It was a sample' });
  }

  awkwardText(): Block[] {
    return bodyOf(this.#dialog, this.#call(AWKWARD)).blocks;
  }

  /** As large as a card with Approve gets. */
  longCard(): View {
    for (let lines = Math.ceil(ROOM.message.weight / 80); ; lines--) {
      const card = cardOf(this.#message, this.#call(filling(lines), LONG));
      if (lines === 1 || card.blocks.some(({ type }) => type === 'code')) return card;
    }
  }

  pressedCard(ref: string | undefined): View {
    const card = ref === LONG ? this.longCard() : this.awkwardCard();
    return { ...card, blocks: [...card.blocks, aside('You pressed a button on this sample.')] };
  }

  /** The other kinds, which the platform must take but nobody need look at. */
  others(): Sample[] {
    const context = this.#message;
    const call = this.#call(STRUCTURED);
    const inDoubt: CallSheet = { ...call, state: 'unknown', inDoubt: true };
    const messages = {
      'a diff, a table and a file': cardOf(context, call),
      'a call whose details are held back': cardOf(this.#outsiders, call),
      'a call for a person to do': cardOf(context, { ...call, kind: 'handoff' }),
      'a call of unknown outcome': cardOf(context, inDoubt),
      'a reminder': reminderOf(context, call),
      'a burst': burstCardOf(context, AGENT, [call], []),
      'several unknown outcomes': doubtsCardOf(context, AGENT, [inDoubt]),
      'a task': cardOfTask(context, this.#task()),
    };
    const submit = context.button('Send', [SAMPLE_VERB]);
    const { fields } = fieldsOf({}, new Map(Object.entries({ ...STRUCTURED, sure: true })), ROOM.dialog);
    const dialogs = {
      Review: this.#review(call),
      'the longest Review': this.#review(this.#call(filling(ROOM.dialog.weight / 40))),
      Edit: { title: 'Edit', submit, blocks: fields.map(({ input }) => input) },
      'Record outcome': findingForm({
        ...{ title: 'Record outcome', question: EFFECT, submit, inputs: {} },
        answers: { yes: 'It happened', no: 'It did not happen' },
      }),
    };
    const on = (surface: Surface, views: Record<string, View>) =>
      Object.entries(views).map(([name, view]) => ({ name, surface, view }));
    return [
      ...on('message', messages),
      ...on('dialog', dialogs),
      ...on('home', { 'the Home tab': cardOf(context, call) }),
    ];
  }

  #review(call: CallSheet): View {
    const { pages, whole } = pagesOf(this.#dialog, call);
    const place = { page: 0, of: pages.length, whole, grantable: true };
    return pageOf(this.#dialog, call, pages[0] ?? [], place, undefined);
  }

  #call(args: CallDocument['args'], ref = 'sample'): CallSheet {
    const { call } = newCall(this.#facts, { ref, request: { call_id: 'sample', tool: TOOL, args } });
    return sheetOfCall(this.#message.rulebook, call);
  }

  #task() {
    const { agentState, now } = this.#facts;
    const request = { task_id: 'sample', outcome: EFFECT };
    const { task } = create(agentState, now, { ref: 't-sample', request, origin: 'agent', actor: AGENT });
    return sheetOfTask(agentState.rulebook, task, [], {}, []);
  }
}
