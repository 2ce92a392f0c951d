import type { PlatformName } from '../config/schema/people.ts';
import type { Copy } from '../rules/copy.ts';
import { JOB_LIMITS, type Job, MOST_PERSISTENT_FAILURES, type Portion } from '../rules/jobs.ts';
import { checkTimes, takeCheck } from '../store/audience-checks.ts';
import { knownConversations, summaryPlaces, writeConversation, writeSummaryPlaces } from '../store/chat.ts';
import { exposedConversations, exposedIn, foldedCopies } from '../store/copies.ts';
import { isUnavailable } from '../store/database/index.ts';
import { freeAllJobs, type JobOutcome, type LeasedJob } from '../store/jobs.ts';
import { inChunks } from '../store/sql.ts';
import { Problem } from '../wire/problems.ts';
import { commitChanges } from './commit/commit.ts';
import type { Core } from './core/core.ts';

export type { Copy, JobOutcome, LeasedJob };

/** Rereads state and does what is still needed, so it may run any number of times. A throw is retried. */
export type JobHandler = (job: LeasedJob) => Promise<JobOutcome | undefined>;

/** In parts, so that no statement outlasts its time limit, however many messages a conversation holds. */
export async function enqueue(core: Core, jobs: Job[]): Promise<void> {
  for (const part of inChunks(jobs)) await commitChanges(core, { jobs: part });
}

/** One more than any agent may run, so that a queue which holds more than fits is seen to. */
const MOST_COUNTED = 1 + Math.max(...Object.values(JOB_LIMITS).map(({ perAgent }) => perAgent));

export const dueJobs = ({ store }: Core) => store.jobs.due(MOST_COUNTED);

export const takeJobs = ({ store }: Core, portions: Portion[]) => store.jobs.take(portions);

export const keepJobs = ({ store }: Core, running: Job[]) => store.jobs.renew(running);

/** What a throw amounts to. */
export const failureOf = (error: unknown): Required<Pick<JobOutcome, 'error' | 'persistent'>> =>
  isUnavailable(error) || (error instanceof Problem && error.code === 'unavailable')
    ? { error: 'unavailable', persistent: false }
    : { error: 'internal_error', persistent: true };

/** Stores how a run ended. True when the job remains. */
export async function finishJob(
  { store, log }: Core,
  job: LeasedJob,
  outcome: JobOutcome = {},
): Promise<boolean> {
  const { persistent, deferred, retryInMs, error } = outcome;
  const earlier = persistent || deferred ? job.persistentFailures : 0;
  const persistentFailures = earlier + (persistent ? 1 : 0);
  const failed = outcome.failed || (persistent && persistentFailures >= MOST_PERSISTENT_FAILURES);
  const remains = await store.finishJob({
    job,
    ...outcome,
    persistentFailures,
    failed,
    retryInMs: failed ? undefined : retryInMs,
  });
  if (failed) {
    const { kind, subject, agent } = job;
    log.error({ kind, subject, agent, error }, 'A job failed for the last time; see signoff jobs');
  }
  return remains;
}

/** The embedded database has one process, so any lease found at its start belonged to one that died. */
export async function recoverJobs({ store }: Core): Promise<void> {
  if (store.database.kind === 'embedded') await freeAllJobs(store.db);
}

export const copiesOf = ({ store }: Core, subject: string) => store.copiesOf(subject);

export const keepCopy = (core: Core, copy: Copy) => commitChanges(core, { copies: [copy] });

/** Keeps a message that shows an earlier state. It is never known without a job that makes it true. */
export const keepAndRedraw = (core: Core, copy: Copy, agent: string) =>
  commitChanges(core, { copies: [copy], jobs: [{ kind: 'draw', subject: copy.subject, agent }] });

export const foldedCopiesOf = ({ store }: Core, subjects: string[]) => foldedCopies(store.db, subjects);

export const subjectsExposedIn = ({ store }: Core, platform: PlatformName, conversation: string) =>
  exposedIn(store.db, platform, conversation);

export const conversationsExposed = ({ store }: Core, platform: PlatformName) =>
  exposedConversations(store.db, platform);

/** The conversations that show anything and were checked longest ago. With those checked after `since`, they make `most`. */
export async function audienceChecksDue(
  { store }: Core,
  platform: PlatformName,
  since: number,
  most: number,
): Promise<string[]> {
  const times = await checkTimes(store.db, platform);
  const checkedAt = (conversation: string) => times.get(conversation) ?? 0;
  const made = [...times.values()].filter((at) => at > since).length;
  return (await exposedConversations(store.db, platform))
    .filter((conversation) => checkedAt(conversation) <= since)
    .sort((one, other) => checkedAt(one) - checkedAt(other))
    .slice(0, Math.max(0, most - made));
}

export const takeAudienceCheck = (
  { store }: Core,
  platform: PlatformName,
  conversation: string,
  since: number,
) => takeCheck(store.db, platform, conversation, since);

/** The config's name for each conversation, as it was when `noteConversation` was last told. */
export const conversationsNoted = ({ store }: Core) => knownConversations(store.db);

export const noteConversation = (
  { store }: Core,
  platform: PlatformName,
  conversation: string,
  channel: string,
) => writeConversation(store.db, { platform, conversation, channel });

export const placesOfSummary = <Place>({ store }: Core, agent: string) =>
  summaryPlaces<Place>(store.db, agent);

export const notePlacesOfSummary = ({ store }: Core, agent: string, places: unknown[]) =>
  writeSummaryPlaces(store.db, agent, places);
