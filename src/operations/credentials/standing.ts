import type { Hold } from '../../rules/holds.ts';
import type { Db } from '../../store/database/index.ts';
import { allHolds } from '../../store/standing.ts';
import type { Core } from '../core/core.ts';

/** What `/credential-revoke` acts on: a credential, or an agent's key. */
export interface Revocable {
  kind: 'credential' | 'agent';
  name: string;
}

export const revocationIn = async (db: Db, { kind, name }: Revocable): Promise<Hold | undefined> =>
  (await allHolds(db)).find((hold) => hold.kind === 'revoke' && hold.scope === kind && hold.target === name);

/** Read from the database each time, so that a revocation binds every replica at once. */
export const revocationOf = ({ store }: Core, credential: string): Promise<Hold | undefined> =>
  revocationIn(store.db, { kind: 'credential', name: credential });
