import { submitRoute } from '../../api/calls.ts';
import { noticeRenewals } from '../../runner/credentials.ts';
import { revokeAtProvider } from '../../runner/revocation.ts';
import type { PartMaker } from '../part.ts';

/** Tools that Signoff runs, and their credentials. */
export const runner: PartMaker = ({ core, runner }) => {
  core.planFor = (call, args) => runner.planFor(call, args);
  return {
    routes: [submitRoute(runner)],
    jobs: { run: (job) => runner.resume(job), revoke: (job) => revokeAtProvider(core, job) },
    sweeps: [{ name: 'logins', everySeconds: 5, run: () => noticeRenewals(core) }],
  };
};
