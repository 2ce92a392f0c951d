import type { PlatformName } from '../config/schema/people.ts';
import type { Copy } from '../rules/copy.ts';
import type { Job } from '../rules/jobs.ts';
import { knownConversations, summaryPlaces, writeConversation, writeSummaryPlaces } from '../store/chat.ts';
import { exposedConversations, exposedIn, foldedCopies } from '../store/copies.ts';
import { freeAllJobs, type JobOutcome, type LeasedJob, leaseJobs, renewJobs } from '../store/jobs.ts';
import { inChunks } from '../store/sql.ts';
import { commitChanges } from './commit/commit.ts';
import type { Core } from './core/core.ts';

export type { Copy, JobOutcome, LeasedJob };

/** Rereads state and does what is still needed, so it may run any number of times. A throw is retried. */
export type JobHandler = (job: LeasedJob) => Promise<JobOutcome | undefined>;

/** In parts, so that no statement outlasts its time limit, however many messages a conversation holds. */
export async function enqueue(core: Core, jobs: Job[]): Promise<void> {
  for (const part of inChunks(jobs)) await commitChanges(core, { jobs: part });
}

export const takeJobs = ({ store }: Core, limit: number) => leaseJobs(store.db, store.processId, limit);

export const keepJobs = ({ store }: Core, running: Job[]) => renewJobs(store.db, store.processId, running);

export const finishJob = ({ store }: Core, job: LeasedJob, outcome: JobOutcome = {}) =>
  store.finishJob({ job, ...outcome });

/** The embedded database has one process, so any lease found at its start belonged to one that died. */
export async function recoverJobs({ store }: Core): Promise<void> {
  if (store.database.kind === 'embedded') await freeAllJobs(store.db);
}

export const copiesOf = ({ store }: Core, subject: string) => store.copiesOf(subject);

export const keepCopy = (core: Core, copy: Copy) => commitChanges(core, { copies: [copy] });

/** Keeps a message that shows an earlier state. It is never known without a job that makes it true. */
export const keepAndRedraw = (core: Core, copy: Copy) =>
  commitChanges(core, { copies: [copy], jobs: [{ kind: 'draw', subject: copy.subject }] });

export const foldedCopiesOf = ({ store }: Core, subjects: string[]) => foldedCopies(store.db, subjects);

export const subjectsExposedIn = ({ store }: Core, platform: PlatformName, conversation: string) =>
  exposedIn(store.db, platform, conversation);

export const conversationsExposed = ({ store }: Core, platform: PlatformName) =>
  exposedConversations(store.db, platform);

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
