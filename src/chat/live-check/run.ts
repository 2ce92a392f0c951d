import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { Wait } from '../../operations/core/signals.ts';
import { visitOf } from '../audiences.ts';
import type { Chat, Visit } from '../feature.ts';
import { plainText } from '../layout/plain-text.ts';
import { aside, buttons, counted, present, text } from '../layout/words.ts';
import { DeliveryError, type Platform } from '../platform.ts';
import { typed } from '../typed.ts';
import type { Block, View } from '../view.ts';
import { SAMPLE_VERB, type Sample, Samples } from './samples.ts';
import {
  channelsOn,
  codeOf,
  STEPS,
  type Step,
  type StepName,
  stepsOn,
  type Tester,
  topicOf,
} from './steps.ts';

/** A line of the check's report. A `todo` asks the person to do something. */
export interface Finding {
  result: 'passed' | 'failed' | 'unanswered' | 'todo';
  what: string;
  advice?: string;
}

const MOST_TRIES = 4;
const LONGEST_PAUSE_MS = 20_000;

/** One check of one platform, in the person's direct chat. It writes nothing to the database. */
export class LiveCheck {
  readonly #posted: string[] = [];
  readonly #tester: Tester;
  readonly #samples: Samples;
  #conversation = '';

  constructor(
    private readonly chat: Chat,
    private readonly platform: Platform,
    private readonly who: { person: string; user: string },
    /** How long to wait for each thing that the person does. */
    private readonly wait: Wait,
  ) {
    this.#tester = { platform: platform.name, person: who.person };
    this.#samples = new Samples(chat.core, who.person);
  }

  /** Deletes what it posted however it ends, and even if nobody reads on. */
  async *findings(): AsyncGenerator<Finding> {
    const heard = new Set<string>();
    const stopHearing = this.chat.core.signals.observe((topic) => {
      if (topic.startsWith('live-check/')) heard.add(topic);
    });
    let cleaning: Finding[];
    try {
      yield* this.#run(heard);
    } finally {
      stopHearing();
      cleaning = await this.#cleanUp();
    }
    yield* cleaning;
  }

  async *#run(heard: Set<string>): AsyncGenerator<Finding> {
    const samples = this.#samples;
    const key = randomUUID();
    const since = this.chat.core.store.now();
    let card = '';
    const posting = await attempt('A card can be posted to you', async () => {
      this.#conversation = await patiently(() => this.platform.directConversation(this.who.user));
      card = await this.#post(samples.awkwardCard(), key);
    });
    yield posting;
    if (posting.result === 'failed') return;

    const edit = (view: View) => patiently(() => this.platform.update(this.#conversation, card, view));
    yield* this.#otherKinds(edit);
    // It stays as an edit left it, since an edit cannot turn link previews off.
    yield await attempt('A card can be edited', async () => {
      await edit(samples.closedCard());
      await edit(samples.awkwardCard());
    });
    if (this.platform.find) {
      yield await attempt('A card can be found again, as after a crash', async () => {
        const found = await patiently(async () => this.platform.find?.(this.#conversation, key, since));
        if (found !== card) throw new DeliveryError('gone', 'not_in_history');
      });
    }
    yield await attempt('The largest card is accepted', () => this.#post(samples.longCard()));

    const guide = this.#guide();
    const guiding = await attempt('The instructions can be posted', () => this.#post(guide));
    if (guiding.result === 'failed') return yield guiding;
    const steps = guide.blocks.filter((block) => block.type === 'text' && !block.subtle);
    yield { result: 'todo', what: plainText({ title: '', blocks: steps }).trim() };
    yield* this.#answers(heard);
  }

  /** Through the platform's validator, or else as edits of one message, which notify nobody. */
  async *#otherKinds(edit: (view: View) => Promise<void>): AsyncGenerator<Finding> {
    const { platform } = this;
    const samples = this.#samples
      .others()
      .filter(({ surface }) => platform.validate || surface === 'message');
    const send = ({ view, surface }: Sample) =>
      platform.validate ? patiently(async () => platform.validate?.(view, surface)) : edit(view);
    let accepted = 0;
    for (const sample of samples) {
      if (this.wait.signal?.aborted) return;
      const finding = await attempt(`The layout of ${sample.name} is accepted`, () => send(sample));
      if (finding.result === 'passed') accepted++;
      else yield finding;
    }
    if (accepted > 0) yield { result: 'passed', what: `${counted(accepted, 'other layout')} accepted` };
  }

  async *#answers(heard: Set<string>): AsyncGenerator<Finding> {
    const topicsOf = (step: StepName) => [true, false].map((passed) => topicOf(this.#tester, step, passed));
    const isAnswered = (step: StepName) => topicsOf(step).some((topic) => heard.has(topic));
    let open = stepsOn(this.chat.core, this.platform.name);
    const last = open.at(-1);
    while (open.length > 0) {
      // The dialog is sent last, so what is missing after its last answer is not waited for.
      const isOver = open.at(-1) !== last;
      const answered = await this.chat.core.signals.until(
        open.flatMap(topicsOf),
        isOver ? undefined : this.wait,
        async () => open.filter(isAnswered),
        (steps) => steps.length > 0,
      );
      if (answered.length === 0) break;
      for (const step of answered)
        yield this.#findingOf(step, heard.has(topicOf(this.#tester, step, false)) ? 'failed' : 'passed');
      open = open.filter((step) => !answered.includes(step));
    }
    if (open.length > 0 && this.chat.core.signals.draining)
      return yield { result: 'failed', what: 'The server stays up', advice: 'It was stopped. Check again.' };
    for (const step of open) yield this.#findingOf(step, 'unanswered');
  }

  #findingOf(step: StepName, result: Finding['result']): Finding {
    const { what, advice, ifSilent }: Step = STEPS[step];
    if (result === 'passed') return { result, what };
    return { result, what, advice: result === 'failed' ? advice : ifSilent?.[this.platform.name] };
  }

  #guide(): View {
    const { chat, platform, who } = this;
    const sender = { platform: platform.name, user: who.user, membership: 'member' } as const;
    const visit: Visit = visitOf(chat, who.person, sender, { kind: 'dialog' });
    const code = codeOf(chat.core, who.person);
    const hasChannel = channelsOn(chat.core, platform.name).length > 0;
    const mention = platform.name === 'teams' ? 'mention Signoff and ' : '';
    return {
      title: 'Check this installation',
      blocks: present<Block>(
        text('1. Read the two sample cards in your chat with Signoff, and press Approve on one.'),
        aside(
          'On the first, each value should read as its name says, with no link or preview. The long one should hide no text while it shows Approve.',
        ),
        text('2. In that chat, type ', typed(visit, 'pause', code)),
        text(
          hasChannel ? `3. In a channel that Signoff is in, ${mention}type ` : '3. Type ',
          typed(visit, 'cancel', code),
        ),
        text('4. Last, press Say what you see, and send the form.'),
        aside('Someone ran signoff check --live as you. None of this decides, pauses or cancels anything.'),
        buttons(
          visit
            .privately()
            .button('Say what you see', [SAMPLE_VERB, 'open'], { style: 'primary', opensDialog: true }),
        ),
      ),
    };
  }

  async #post(view: View, key = randomUUID()): Promise<string> {
    const message = await patiently(() => this.platform.post(this.#conversation, view, key));
    this.#posted.push(message);
    return message;
  }

  async #cleanUp(): Promise<Finding[]> {
    const findings: Finding[] = [];
    for (const message of this.#posted) {
      const remove = () => patiently(() => this.platform.delete(this.#conversation, message));
      findings.push(await attempt('The sample cards are deleted', remove));
    }
    return present(findings.find(({ result }) => result === 'failed') ?? findings[0]);
  }
}

async function attempt(what: string, work: () => Promise<unknown>): Promise<Finding> {
  try {
    await work();
    return { result: 'passed', what };
  } catch (error) {
    if (!(error instanceof DeliveryError)) throw error;
    return { result: 'failed', what, advice: `The platform answered: ${error.code}.` };
  }
}

/** A rate limit is no fault of the installation. */
async function patiently<T>(request: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await request();
    } catch (error) {
      const pause =
        error instanceof DeliveryError && error.failure === 'later' ? error.retryAfterMs : undefined;
      if (pause === undefined || tries === MOST_TRIES) throw error;
      await delay(Math.min(pause, LONGEST_PAUSE_MS));
    }
  }
}
