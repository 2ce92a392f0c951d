import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { Wait } from '../../operations/core/signals.ts';
import type { Chat } from '../feature.ts';
import { plainText } from '../layout/plain-text.ts';
import { counted, present } from '../layout/words.ts';
import { DeliveryError, type Platform } from '../platform.ts';
import type { View } from '../view.ts';
import { instructionsFor, REFRESHING } from './instructions.ts';
import { SAMPLE_TAG, type Sample, Samples } from './samples.ts';
import { STEPS, type StepName, stepsOn, type Tester, topicOf } from './steps.ts';

/** A line of the check's report. A `todo` asks the person to do something. */
export interface Finding {
  result: 'passed' | 'failed' | 'unanswered' | 'todo';
  what: string;
  advice?: string;
}

const MOST_TRIES = 4;
const LONGEST_PAUSE_MS = 20_000;

/** One check of one platform, in the person's direct chat. It stores no call and no event. */
export class LiveCheck {
  /** Each message's key, by its id. */
  readonly #posted = new Map<string, string>();
  readonly #tester: Tester;
  readonly #samples: Samples;
  #conversation = '';
  #refreshing = '';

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
    const since = this.chat.core.store.now();
    let card = '';
    const posting = await attempt('A card can be posted to you', async () => {
      this.#conversation = await patiently(() => this.platform.directConversation(this.who.user));
      card = await this.#post(samples.awkwardCard());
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
    yield* this.#search('A card can be found again, as after a crash', since);
    yield await attempt('The largest card is accepted', () => this.#post(samples.longCard()));

    const guide = instructionsFor(this.chat, { ...this.#tester, user: this.who.user });
    const guiding = await attempt('The instructions can be posted', async () => {
      if (!this.platform.find) this.#refreshing = await this.#post(REFRESHING, SAMPLE_TAG);
      await this.#post(guide);
    });
    if (guiding.result === 'failed') return yield guiding;
    const steps = guide.blocks.filter((block) => block.type === 'text' && !block.subtle);
    yield { result: 'todo', what: plainText({ title: '', blocks: steps }).trim() };
    yield* this.#answers(heard);
    if (heard.has(topicOf(this.#tester, 'editByPress', true)))
      yield* this.#search('A card can still be found after a press has edited it', since);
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
    const topicsOf = (step: StepName) =>
      (step === 'refresh' ? [this.#refreshing] : [true, false]).map((outcome) =>
        topicOf(this.#tester, step, outcome),
      );
    const isAnswered = (step: StepName) => topicsOf(step).some((topic) => heard.has(topic));
    let open = stepsOn(this.chat.core, this.platform);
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
    const { what, advice, ifSilent } = STEPS[step];
    if (result === 'passed') return { result, what };
    return { result, what, advice: result === 'failed' ? advice : ifSilent?.[this.platform.name] };
  }

  async #post(view: View, tag?: string): Promise<string> {
    const key = randomUUID();
    const message = await patiently(() => this.platform.post(this.#conversation, view, key, tag));
    if (!message) throw new DeliveryError('uncertain', 'accepted_with_no_id');
    this.#posted.set(message, key);
    return message;
  }

  async *#search(what: string, since: number): AsyncGenerator<Finding> {
    const { platform } = this;
    if (!platform.find) return;
    yield await attempt(what, async () => {
      for (const [message, key] of this.#posted) {
        const found = await patiently(async () => platform.find?.(this.#conversation, key, since));
        if (found !== message) throw new DeliveryError('gone', 'not_in_history');
      }
    });
  }

  async #cleanUp(): Promise<Finding[]> {
    const findings: Finding[] = [];
    for (const message of this.#posted.keys()) {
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
    return { result: 'failed', what, advice: `It failed with ${error.code}.` };
  }
}

/** A rate limit or a passing failure is no fault of the installation. */
async function patiently<T>(request: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof DeliveryError) || error.failure !== 'later' || tries === MOST_TRIES) throw error;
      await delay(Math.min(error.retryAfterMs ?? 1_000, LONGEST_PAUSE_MS));
    }
  }
}
