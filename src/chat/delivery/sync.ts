import { LRUCache } from 'lru-cache';
import {
  type Copy,
  copiesOf,
  enqueue,
  failureOf,
  type JobHandler,
  type JobOutcome,
  keepCopy,
  type LeasedJob,
} from '../../operations/outbox.ts';
import { SIGNOFF } from '../../rules/changes.ts';
import { backoffMs, type Job, PRIORITY, type Topic } from '../../rules/jobs.ts';
import type { Chat } from '../feature.ts';
import { DeliveryError } from '../platform.ts';
import { Throttled } from './budget.ts';
import { Lanes } from './lanes.ts';
import { type Destination, isDirect, type MessagePlan, type Planner, placeOf } from './plan.ts';
import type { Presses } from './presses.ts';
import { MessageSender, type SendState } from './sender.ts';
import { Threads } from './threads.ts';

/** After this many failures in a row, an outage counts as a card that cannot be delivered. */
const FAILURES_BEFORE_UNDELIVERED = 4;
/** Someone may mend the installation, so a refusal is tried again, slowly, and is persistent only after a day. */
const REFUSAL = { retryInMs: 60_000, triedForMs: 86_400_000 };
/** With their backoff, enough to outlast the first read of a very large workspace's members. */
const MOST_TRIES_FOR_READERS = 24;
/** How long an edit waits for a passing state to end. With the redraw's own delay, a press still shows within a second. */
const PASSING_STATE_MS = 400;
const RETRY_INCOMPLETE_MS = 15_000;

/** The handler of `draw` jobs. A subject has one job, so edits to its messages are serial. */
export function drawWith(
  chat: Chat,
  planners: Partial<Record<Topic, Planner>>,
  presses: Presses,
): JobHandler {
  const shared: SendState = {
    lanes: new Lanes(),
    presses,
    widened: new LRUCache({ max: 10_000, ttl: 60_000 }),
    threads: new Threads(chat),
  };
  return async (job) => {
    const slash = job.subject.indexOf('/');
    const planner = planners[job.subject.slice(0, slash) as Topic];
    const [plan, copies] = await Promise.all([
      planner?.(chat, job.subject.slice(slash + 1), job.first === true),
      job.first ? [] : copiesOf(chat.core, job.subject),
    ]);
    if (!plan) return undefined;
    const restMs = Math.min(job.waitingSince + PASSING_STATE_MS - chat.core.store.now(), PASSING_STATE_MS);
    if (plan.passing && !plan.wanted && restMs > 0 && !job.dirty && job.priority !== PRIORITY.takedown)
      return { retryInMs: restMs, deferred: true };
    return new MessageSync(chat, job, plan, new MessageSender(chat, shared, job, plan), copies).run();
  };
}

/** One try at bringing every copy of a subject up to date. */
class MessageSync {
  private readonly outcome: JobOutcome & Required<Pick<JobOutcome, 'copies' | 'events'>> = {
    copies: [],
    events: [],
  };
  private readonly visited: Set<string>;
  private readonly failures: string[] = [];

  constructor(
    private readonly chat: Chat,
    private readonly job: LeasedJob,
    private readonly plan: MessagePlan,
    private readonly sender: MessageSender,
    private readonly copies: Copy[],
  ) {
    this.visited = new Set(copies.map(placeOf));
  }

  async run(): Promise<JobOutcome> {
    const { chat, job, plan, outcome, copies, failures } = this;
    await Promise.all([
      // A run that was cut short may have made an edit that no stored digest knows of.
      ...copies.map((copy) => this.refresh(job.dirty ? { ...copy, digest: '' } : copy)),
      ...plan.destinations.map((to) => this.create(to)),
    ]);

    if (plan.wanted && this.visited.size === 0)
      failures.push('nobody who may answer is on a connected chat platform');
    if (job.dirty) {
      // A post in doubt may have gone to a place that this run had no reason to visit.
      const { destinations, instead, formerly = [] } = plan;
      const elsewhere = [...destinations.flatMap((to) => instead?.(to) ?? []), ...formerly];
      await Promise.all(elsewhere.map((to) => this.create(to, false)));
    }
    if (this.sender.readersUnknown && plan.wanted && job.failures < MOST_TRIES_FOR_READERS)
      this.retry({ retryInMs: backoffMs(job.failures + 2), error: 'readers_unknown' });
    if (plan.incomplete)
      this.retry({ retryInMs: RETRY_INCOMPLETE_MS, error: 'groups_unconfirmed', deferred: true });
    // The outcome is the only record of what was posted, so it is returned whatever happens now.
    await this.updateRecordAndSummary().catch((error) => this.fail(error));
    if (failures.length > 0)
      chat.core.log.warn({ subject: job.subject, failures }, 'A message could not be delivered');
    outcome.retire = plan.retire && outcome.retryInMs === undefined;
    return outcome;
  }

  /** Brings the call's record and the summary of its burst up to date. */
  private async updateRecordAndSummary(): Promise<void> {
    const { plan, outcome, copies, failures } = this;
    const folded = [...copies, ...outcome.copies].some(({ message }) => message === null);
    // A card that is folded into a summary has no message of its own, so the summary reports its delivery.
    if (plan.wanted && (!folded || failures.length > 0)) await plan.report?.(failures.toSorted());
    if (plan.fold && folded) await this.updateSummary(plan.fold.into);
  }

  /** The summary reads which cards were folded, so that is stored first. */
  private async updateSummary(summary: Job): Promise<void> {
    const { core } = this.chat;
    for (const copy of this.outcome.copies) if (copy.message === null) await keepCopy(core, copy);
    await enqueue(core, [summary]);
  }

  private async create(destination: Destination, wanted = this.plan.wanted): Promise<void> {
    const platform = this.chat.platforms[destination.platform];
    if (!platform || this.visited.has(placeOf(destination))) return;
    this.visited.add(placeOf(destination));
    try {
      const copy = await this.sender.create(platform, destination, wanted);
      if (!copy) return;
      this.keep(copy);
      if (copy.message === null) return;
      this.notePosted(destination, copy);
      // An earlier run posted it, so it shows an earlier state.
      if (copy.digest === '') await this.refresh(copy);
    } catch (error) {
      // Where the bot may not look, it could not have posted.
      if (!wanted && error instanceof DeliveryError && error.failure === 'refused') return;
      // Until a post in doubt has been looked for, it stays in doubt.
      this.outcome.dirty ||=
        (this.job.dirty && !this.sender.searched.has(placeOf(destination))) ||
        (error instanceof DeliveryError && error.failure === 'uncertain');
      const code = this.fail(error);
      if (code === undefined || !wanted) return;
      this.failures.push(
        `${destination.platform} ${isDirect(destination) ? 'chat with' : 'channel'} ${destination.name}: ${code}`,
      );
      await Promise.all((this.plan.instead?.(destination) ?? []).map((other) => this.create(other)));
    }
  }

  private async refresh(copy: Copy): Promise<void> {
    const platform = this.chat.platforms[copy.platform];
    if (!platform) return;
    try {
      const next = await this.sender.refresh(platform, copy);
      if (next.digest !== copy.digest || next.exposed !== copy.exposed) this.keep(next);
    } catch (error) {
      if (!(error instanceof DeliveryError) || error.failure !== 'gone') {
        // The edit may have landed, so the stored digest no longer says what the message shows.
        if (this.job.dirty || !(error instanceof Throttled))
          this.keep({ ...copy, digest: '', exposed: !isDirect(copy) });
        this.fail(error);
        return;
      }
      this.keep({ ...copy, exposed: false });
      const destination = this.plan.destinations.find((to) => placeOf(to) === placeOf(copy));
      const isMissed = this.plan.wanted && !(this.plan.finished && this.job.priority === PRIORITY.takedown);
      if (destination && isMissed && this.visited.delete(placeOf(copy))) await this.create(destination);
    }
  }

  private keep(copy: Copy): void {
    this.outcome.copies = [...this.outcome.copies.filter((kept) => placeOf(kept) !== placeOf(copy)), copy];
  }

  private notePosted({ platform, name }: Destination, copy: Copy): void {
    const { about } = this.plan;
    if (!about?.call) return;
    const data = isDirect(copy)
      ? { platform, person: name }
      : { platform, channel: name, arguments: this.sender.showedText(copy) };
    this.outcome.events.push({
      at: this.chat.core.store.now(),
      type: 'call.shown',
      actor: SIGNOFF,
      ...about,
      data,
    });
  }

  /** Plans the next try. Returns the platform's code once the failure is one that people should know of. */
  private fail(error: unknown): string | undefined {
    const { job, chat } = this;
    if (error instanceof Throttled) {
      this.retry({ retryInMs: error.retryInMs, error: 'rate_limited', deferred: true });
      return undefined;
    }
    if (error instanceof DeliveryError && error.failure !== 'later' && error.failure !== 'uncertain') {
      const persistent = chat.core.store.now() - job.waitingSince >= REFUSAL.triedForMs;
      this.retry({ retryInMs: REFUSAL.retryInMs, error: error.code, persistent });
      return error.code;
    }
    const retryInMs = backoffMs(job.failures);
    const known = error instanceof DeliveryError ? error : undefined;
    if (known) this.retry({ retryInMs: Math.max(known.retryAfterMs ?? 0, retryInMs), error: known.code });
    else {
      chat.core.log.error({ err: error, subject: job.subject }, 'A send failed');
      this.retry({ retryInMs, ...failureOf(error) });
    }
    return job.failures >= FAILURES_BEFORE_UNDELIVERED ? (known?.code ?? 'internal_error') : undefined;
  }

  /** The job may fail for good only if no copy is merely waiting for an outage or a rate limit to end. */
  private retry({
    retryInMs,
    error,
    deferred = false,
    persistent = false,
  }: JobOutcome & { retryInMs: number }): void {
    const { outcome } = this;
    outcome.retryInMs = Math.min(outcome.retryInMs ?? retryInMs, retryInMs);
    outcome.error ??= error;
    outcome.deferred = deferred && outcome.deferred !== false;
    outcome.persistent = persistent && outcome.persistent !== false;
  }
}
