import type { PlatformName } from '../config/schema/people.ts';
import type { Changes } from '../rules/changes.ts';
import type { Job } from '../rules/jobs.ts';
import { applyChanges } from '../store/apply.ts';
import { addCopy, type Copy, exposedConversations, exposedIn, foldedCopies } from '../store/copies.ts';
import { freeAllJobs, type JobOutcome, type LeasedJob, leaseJobs, renewJobs } from '../store/jobs.ts';
import { notebookOf } from '../store/notes.ts';
import { namesEverGiven } from '../store/setup.ts';
import { inChunks } from '../store/sql.ts';
import type { Core } from './core/core.ts';
import { publish, record } from './core/publish.ts';

export type { Copy, JobOutcome, LeasedJob };

/** Rereads state and does what is still needed, so it may run any number of times. A throw is retried. */
export type JobHandler = (job: LeasedJob) => Promise<JobOutcome | undefined>;

/** In parts, so that no statement outlasts its time limit, however many messages a conversation holds. */
export async function enqueue(core: Core, jobs: Job[]): Promise<void> {
  for (const part of inChunks(jobs)) await record(core, { jobs: part });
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

export const keepCopy = ({ store }: Core, copy: Copy) => addCopy(store.db, copy);

/** Keeps a message that shows an earlier state. It is never known without a job that makes it true. */
export async function keepAndRedraw(core: Core, copy: Copy): Promise<void> {
  const { database, processId } = core.store;
  const changes: Changes = { jobs: [{ kind: 'draw', subject: copy.subject }] };
  await database.transaction(async (tx) => {
    await applyChanges(tx, changes, processId);
    await addCopy(tx, copy);
  });
  publish(core, changes);
}

export const foldedCopiesOf = ({ store }: Core, subjects: string[]) => foldedCopies(store.db, subjects);

export const subjectsExposedIn = ({ store }: Core, platform: PlatformName, conversation: string) =>
  exposedIn(store.db, platform, conversation);

export const conversationsExposed = ({ store }: Core, platform: PlatformName) =>
  exposedConversations(store.db, platform);

export const channelNamesOf = ({ store }: Core, platform: PlatformName, conversation: string) =>
  namesEverGiven(store.db, platform, conversation);

export const notebookFor = ({ store }: Core, owner: string) => notebookOf(store.db, owner);
