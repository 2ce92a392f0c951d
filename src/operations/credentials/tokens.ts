import { setTimeout as after } from 'node:timers/promises';
import { endExchange, findCredential, leaseExchange, writeCredentials } from '../../store/credentials.ts';
import type { Core } from '../core/core.ts';

const ASK_AGAIN_MS = 50;

export const sealedTokens = async ({ store }: Core, name: string): Promise<string | undefined> =>
  (await findCredential(store.db, name))?.tokens ?? undefined;

/** Tokens are a cache of what the provider gave, so they are no change of state and have no event. */
export const keepSealedTokens = ({ store }: Core, name: string, tokens: string | null): Promise<void> =>
  writeCredentials(store.db, [{ name, tokens }]);

/** One replica at a time, since a provider may end a login whose refresh token is used twice. */
export async function exchangeAlone<T>(
  { store }: Core,
  name: string,
  withinMs: number,
  work: () => Promise<T>,
): Promise<T> {
  for (;;) {
    const until = await leaseExchange(store.db, name, withinMs);
    if (until) return work().finally(() => endExchange(store.db, name, until));
    await after(ASK_AGAIN_MS);
  }
}
