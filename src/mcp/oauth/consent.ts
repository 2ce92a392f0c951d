import { UMBRELLA } from '../../chat/command-table.ts';
import { hashKey } from '../../config/secrets.ts';
import type { Wait } from '../../operations/core/signals.ts';
import { awaitLogin } from '../../operations/keys/login.ts';
import { type App, LOGIN_LASTS_MS } from '../../rules/keys/login.ts';
import { authorize, returnAddress, type Visit } from './grant.ts';
import { consentPage, PAGE_HEADERS } from './pages.ts';

export const WAIT_PATH = '/oauth/wait';

export interface Answer {
  status: number;
  headers?: Record<string, string>;
  /** Text as it is, and anything else as JSON. */
  body?: string | object;
}

/**
 * A login belongs to the browser that began it, by a cookie for each authorization request. So a reload keeps its
 * code, and a link that someone else sends never shows a code of theirs.
 */
function cookieOf({ origin, headers }: Visit, request: string) {
  const isSecure = origin.startsWith('https:');
  const name = `${isSecure ? '__Host-' : ''}signoff-${request}`;
  const sent = headers.cookie?.split(/; */).find((one) => one.startsWith(`${name}=`));
  const [secret = '', code = ''] = sent?.slice(name.length + 1).split('.') ?? [];
  const lasting = `Path=/; Max-Age=${(2 * LOGIN_LASTS_MS) / 1_000}; HttpOnly; SameSite=Lax${isSecure ? '; Secure' : ''}`;
  return {
    secret,
    code,
    set: (login: { secret: string; code: string }) => `${name}=${login.secret}.${login.code}; ${lasting}`,
  };
}

/** The authorization endpoint. It shows the code until the person has answered in chat, and then redirects. */
export async function consent(visit: Visit): Promise<Answer> {
  const { core, parameters } = visit;
  const request = hashKey(JSON.stringify(parameters)).slice(0, 16);
  const cookie = cookieOf(visit, request);
  const command = `/${core.rulebook.config.command_prefix}${UMBRELLA.name}`;
  const pageFor = (app: App, code: string) =>
    consentPage({ app, code, command, wait: `${WAIT_PATH}?request=${request}` });

  const begun = cookie.secret ? await awaitLogin(core, cookie.secret) : undefined;
  if (begun?.client.kind !== 'app') {
    const { app, login } = await authorize(visit);
    return {
      status: 200,
      headers: { ...PAGE_HEADERS, 'set-cookie': cookie.set(login) },
      body: pageFor(app, login.code),
    };
  }
  if (begun.state === 'pending')
    return { status: 200, headers: PAGE_HEADERS, body: pageFor(begun.client, cookie.code) };
  const answer = begun.state === 'confirmed' ? { code: cookie.secret } : { error: 'access_denied' };
  return { status: 303, headers: { location: returnAddress(begun.client, answer) } };
}

/** Holds the consent page's request while its login is pending. */
export async function awaitConsent(visit: Visit, wait: Wait): Promise<Answer> {
  const { secret } = cookieOf(visit, visit.parameters.request ?? '');
  const login = secret ? await awaitLogin(visit.core, secret, wait) : undefined;
  if (!login) return { status: 200, body: { state: 'over' } };
  return { status: 200, body: { state: login.state === 'pending' ? 'pending' : 'answered' } };
}
