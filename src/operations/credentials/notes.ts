import { setTimeout as after } from 'node:timers/promises';
import type { Db } from '../../store/database/index.ts';
import { leaseNote } from '../../store/note-leases.ts';
import { notebookOf } from '../../store/notes.ts';
import type { Core } from '../core/core.ts';

const ASK_AGAIN_MS = 50;

/** How the request to a credential's `revoke_url` went. */
export interface ProviderRevocation {
  state: 'ended' | 'retrying' | 'failed';
  because?: string | undefined;
  /** Of the secret that was to be ended. */
  mark?: string | undefined;
}

/** What all replicas know of a credential, besides its holds. */
interface Notes {
  /** Its login has expired. `mark` tells whether the secret has been replaced since. */
  expiry: { at: number; mark: string; tasks: string[] };
  revocation: ProviderRevocation;
  /** Its OAuth tokens, sealed with a secret that the database does not hold. */
  tokens: string;
}

export function noteOn<Kind extends keyof Notes>(db: Db, kind: Kind, credential: string) {
  const notebook = notebookOf(db, `credential-${kind}`);
  return {
    async read(): Promise<Notes[Kind] | undefined> {
      const text = await notebook.read(credential);
      return text === undefined ? undefined : JSON.parse(text);
    },
    write: (value: Notes[Kind]) => notebook.write(credential, JSON.stringify(value)),
    erase: () => notebook.erase(credential),
  };
}

export const sealedTokens = ({ store }: Core, credential: string) => noteOn(store.db, 'tokens', credential);

/** One replica at a time, since a provider may end a login whose refresh token is used twice. */
export async function exchangeAlone<T>(
  { store }: Core,
  credential: string,
  withinMs: number,
  work: () => Promise<T>,
): Promise<T> {
  const prefix = 'credential-exchange';
  while (!(await leaseNote(store.db, `${prefix}/${credential}`, withinMs))) await after(ASK_AGAIN_MS);
  const endsAt = store.now() + withinMs;
  try {
    return await work();
  } finally {
    // A lease that has lapsed may be another replica's by now.
    if (store.now() < endsAt) await notebookOf(store.db, prefix).erase(credential);
  }
}
