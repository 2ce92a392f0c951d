import { z } from 'zod';
import { countJobs, discardFailedJobs, retryFailedJobs } from '../operations/failed-jobs.ts';
import { JOB_KINDS } from '../rules/jobs.ts';
import { route } from './route.ts';

const filter = z.strictObject({ kind: z.enum(JOB_KINDS), agent: z.string().max(200).optional() });
const counted = z.strictObject({ count: z.int() });

const jobsReport = z.strictObject({
  jobs: z.array(
    z.strictObject({
      kind: z.enum(JOB_KINDS),
      agent: z.string(),
      open: z.int(),
      retrying: z.int(),
      failed: z.int(),
      age_seconds: z.number(),
      errors: z.array(z.string()),
    }),
  ),
});

export type JobsReport = z.output<typeof jobsReport>;

export const jobRoutes = [
  route({
    method: 'GET',
    path: '/admin/jobs',
    summary: 'Count the jobs of each kind and agent, with what went wrong',
    key: 'audit',
    response: jobsReport,
    handle: async ({ core }): Promise<JobsReport> => ({
      jobs: (await countJobs(core)).map(({ kind, agent, open, retrying, failed, ageMs, errors }) => {
        return { kind, agent, open, retrying, failed, age_seconds: ageMs / 1_000, errors };
      }),
    }),
  }),
  route({
    method: 'POST',
    path: '/admin/jobs/retry',
    summary: 'Give failed jobs another attempt',
    key: 'admin',
    body: filter.partial(),
    response: counted,
    handle: async ({ core, body }) => ({ count: await retryFailedJobs(core, body) }),
  }),
  route({
    method: 'POST',
    path: '/admin/jobs/discard',
    summary: 'Delete failed jobs of one kind, whose work then stays undone',
    key: 'admin',
    body: filter,
    response: counted,
    handle: async ({ core, body }) => ({ count: await discardFailedJobs(core, body) }),
  }),
];
