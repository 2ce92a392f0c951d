import type { JobKind } from '../rules/jobs.ts';
import { jobCounts } from '../store/gauges.ts';
import { deleteFailedJobs, failedJobs, type JobFilter } from '../store/jobs.ts';
import { inChunks } from '../store/sql.ts';
import type { Core } from './core/core.ts';
import { enqueue } from './outbox.ts';

export const countJobs = ({ store }: Core) => jobCounts(store.db);

/** Asks for each again, which gives it one more attempt. Returns how many there were. */
export async function retryFailedJobs(core: Core, filter: JobFilter): Promise<number> {
  const jobs = await failedJobs(core.store.db, filter);
  await enqueue(core, jobs);
  if (jobs.length > 0) core.log.info({ ...filter, count: jobs.length }, 'Failed jobs are being retried');
  return jobs.length;
}

export async function discardFailedJobs(
  { store, log }: Core,
  filter: JobFilter & { kind: JobKind },
): Promise<number> {
  const jobs = await failedJobs(store.db, filter);
  for (const part of inChunks(jobs))
    await deleteFailedJobs(
      store.db,
      filter.kind,
      part.map(({ subject }) => subject),
    );
  if (jobs.length > 0) log.warn({ ...filter, count: jobs.length }, 'Failed jobs were discarded');
  return jobs.length;
}
