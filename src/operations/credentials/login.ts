import type { Call } from '../../rules/calls/call.ts';
import type { Ruling } from '../../rules/changes.ts';
import type { Login, LoginExpiry } from '../../rules/credentials.ts';
import { loginExpired, loginRenewed } from '../../rules/credentials.ts';
import { allHolds } from '../../store/agent-state.ts';
import { findCredential } from '../../store/credentials.ts';
import { openTasks } from '../../store/tasks.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';

export const expiryOf = async ({ store }: Core, credential: string): Promise<LoginExpiry | undefined> =>
  (await findCredential(store.db, credential))?.expiry ?? undefined;

const loadLogin = async ({ db, now }: AgentTransaction, credential: string): Promise<Login> => ({
  credential,
  expiry: (await findCredential(db, credential))?.expiry ?? undefined,
  holds: await allHolds(db),
  now,
});

export async function expireLogin(core: Core, credential: string, mark: string, call: Call): Promise<void> {
  if (!call.task && (await expiryOf(core, credential))?.mark === mark) return;
  const load = async (tx: AgentTransaction) => ({
    login: await loadLogin(tx, credential),
    tasks: await openTasks(tx.db, { refs: call.task ? [call.task] : [] }),
  });
  await commit(core, { agents: 'all', load }, ({ login, tasks }) => ({
    changes: loginExpired(login, mark, tasks[0]),
  }));
}

/** False if it had not expired. */
export async function renewLogin(core: Core, credential: string, by: string): Promise<boolean> {
  if (!(await expiryOf(core, credential))) return false;
  const load = (tx: AgentTransaction) => loadLogin(tx, credential);
  const { changes } = await commit(
    core,
    { agents: 'all', load },
    (login): Ruling => ({
      changes: login.expiry ? loginRenewed(login, by) : {},
    }),
  );

  return changes.events !== undefined;
}
