import type { Changes } from './changes.ts';
import { merge, SIGNOFF } from './changes.ts';
import type { Hold } from './holds.ts';
import { lift, place } from './holds.ts';
import { draw } from './jobs.ts';
import type { Task } from './tasks/task.ts';

/** A credential's login has expired. `mark` tells whether the secret has been replaced since. */
export interface LoginExpiry {
  at: number;
  mark: string;
  /** The tasks that wait for it. */
  tasks: string[];
}

/** How the request to a credential's `revoke_url` went. */
export interface ProviderRevocation {
  state: 'ended' | 'retrying' | 'failed';
  because?: string | undefined;
  /** Of the secret that was to be ended. */
  mark?: string | undefined;
}

/** Null clears a fact, and one that is left out stays. */
export interface CredentialChange {
  name: string;
  expiry?: LoginExpiry | null;
  revocation?: ProviderRevocation | null;
}

export interface Login {
  credential: string;
  expiry: LoginExpiry | undefined;
  holds: Hold[];
  now: number;
}

/** Blocks the task, if there is one, and tells the credential's owner once however many calls meet the same. */
export function loginExpired(
  { credential, expiry, holds, now }: Login,
  mark: string,
  task: Task | undefined,
): Changes {
  const tasks = [...new Set([...(expiry?.tasks ?? []), ...(task ? [task.ref] : [])])];
  const isHeld = holds.some(({ kind, target }) => kind === 'login' && target === task?.ref);
  return merge([
    task &&
      !isHeld &&
      place({ kind: 'login', scope: 'task', target: task.ref, agent: task.agent, by: SIGNOFF, at: now }),
    !expiry && { events: [{ at: now, type: 'login.expired', actor: SIGNOFF, data: { credential } }] },
    {
      credentials: [{ name: credential, expiry: { at: expiry?.at ?? now, mark, tasks } }],
      jobs: [draw('login', credential, SIGNOFF)],
    },
  ]);
}

/** Lets the tasks that waited for the login go on. */
export function loginRenewed({ credential, expiry, holds, now }: Login, by: string): Changes {
  const held = holds.filter(({ kind, target }) => kind === 'login' && expiry?.tasks.includes(target));
  return merge([
    ...held.map((hold) => lift(hold, by, now)),
    {
      credentials: [{ name: credential, expiry: null }],
      events: [{ at: now, type: 'login.renewed', actor: by, data: { credential } }],
      jobs: [draw('login', credential, SIGNOFF)],
    },
  ]);
}
