import { randomBytes, randomInt } from 'node:crypto';
import { Written } from '../../audience/written.ts';
import { personalAgent } from '../../config/agent-names.ts';
import { hashKey } from '../../config/secrets.ts';
import { keyEvent, type PersonalKey, writeKey } from '../../rules/keys/key.ts';
import {
  answered,
  type Client,
  LOGIN_LASTS_MS,
  type Login,
  refuseGuest,
  type Typist,
  takeUp,
} from '../../rules/keys/login.ts';
import { findKeys, findLogin } from '../../store/keys.ts';
import { Problem } from '../../wire/problems.ts';
import { commit, commitChanges } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import type { Wait } from '../core/signals.ts';
import { queueOf } from '../queues.ts';
import { Throttle } from './throttle.ts';

/** No vowel, and nothing that reads as another character. Ten of these are 47 bits. */
const CODE_LETTERS = '23456789BCDFGHJKMNPQRSTVWXZ';
const MOST_KEYS = 20;

const startsFromAnAddress = new Throttle(60, 60_000);
const starts = new Throttle(600, 60_000);
const wrongCodes = new Throttle(5, 10 * 60_000);

const topicOf = (ref: string) => `login/${ref}`;
const digestOfCode = (typed: string) => hashKey(typed.toUpperCase().replace(/[^A-Z\d]/g, ''));

export interface StartedLogin {
  /** For the person to type in chat. */
  code: string;
  /** For the client alone. It collects the key. */
  secret: string;
  expiresAt: number;
}

/** Anyone may ask, so the answer is the same whether or not there is such an agent. `from` is their address. */
export async function startLogin(
  core: Core,
  agent: string,
  client: Client,
  from: string,
): Promise<StartedLogin> {
  if (!startsFromAnAddress.take(core, from) || !starts.take(core, ''))
    throw new Problem('rate_limited', 'Too many logins were started. Try again in a minute.');
  const half = () => Array.from({ length: 5 }, () => CODE_LETTERS[randomInt(CODE_LETTERS.length)]).join('');
  const [code, secret] = [`${half()}-${half()}`, randomBytes(32).toString('base64url')];
  const createdAt = core.store.now();
  const expiresAt = createdAt + LOGIN_LASTS_MS;
  const digests = { ref: hashKey(secret), code: digestOfCode(code) };
  const login: Login = { ...digests, agent, client, state: 'pending', account: null, createdAt, expiresAt };
  await core.queues.add(queueOf.logins, () => commitChanges(core, { logins: [login] }));
  return { code, secret, expiresAt };
}

/** A login as chat gets it. Only the person who typed its code may read who asks. */
export interface LoginSheet extends Pick<Login, 'ref' | 'agent' | 'createdAt'> {
  client: Written<Client>;
}

/** Someone has typed a code. From now on only they can answer its login. */
export async function enterCode(core: Core, typist: Typist, code: string): Promise<LoginSheet> {
  refuseGuest(typist);
  if (!wrongCodes.take(core, typist.person))
    throw new Problem('rate_limited', 'You have tried too many codes. Try again in ten minutes.');
  const sheet = await changeLogin(core, typist, { code: digestOfCode(code) });
  wrongCodes.giveBack(core, typist.person);
  return sheet;
}

/** With no answer, this only reads it. A login whose code nobody typed is not found by its ref. */
export async function changeLogin(
  core: Core,
  typist: Typist,
  by: { ref: string } | { code: string },
  answer?: 'confirmed' | 'denied',
): Promise<LoginSheet> {
  const load = async ({ db, now }: AgentTransaction) => ({ now, stored: await findLogin(db, by, true) });
  const { login } = await commit(core, { agents: [], load }, ({ now, stored }) => {
    const taken = takeUp(core.rulebook, now, 'ref' in by && !stored?.account ? undefined : stored, typist);
    const login = answer ? answered(taken, now, answer) : taken;
    const agent = personalAgent(login.agent, typist.person);
    const events = answer && [{ at: now, type: `login.${answer}`, actor: typist.person, agent }];
    return { login, changes: { logins: [login], events } };
  });
  const { ref, agent, createdAt, client } = login;
  if (answer) core.signals.send(topicOf(ref));
  return {
    ref,
    agent,
    createdAt,
    client: new Written(client, { level: 'private', person: typist.person }, []),
  };
}

/** The login of this secret, unless it has expired or was collected. With a wait, holds while it is pending. */
export function awaitLogin(core: Core, secret: string, wait?: Wait): Promise<Login | undefined> {
  const ref = hashKey(secret);
  const read = async () => {
    const login = await core.queues.read(queueOf.logins, ref, () => findLogin(core.store.db, { ref }));
    return login && core.store.now() < login.expiresAt ? login : undefined;
  };
  return core.signals.until([topicOf(ref)], wait, read, (login) => login?.state !== 'pending');
}

export const loginOver = (): Problem =>
  new Problem('expired', 'This login has expired, or its key was already collected. Start it again.');

/** Makes the key of a confirmed login, once. `kind` keeps a login from being collected by another way than it began. */
export async function collectKey(
  core: Core,
  secret: string,
  kind: Client['kind'],
): Promise<{ key: string; agent: string; person: string }> {
  const seen = await awaitLogin(core, secret);
  if (seen?.state !== 'confirmed' || !seen.account || seen.client.kind !== kind) throw loginOver();
  const { ref, account, client } = seen;
  const person = core.rulebook.directory.personWith(account);
  const agent = personalAgent(seen.agent, person);
  const load = async (tx: AgentTransaction) => ({
    ...(await tx.facts({ agent })),
    login: await findLogin(tx.db, { ref }, true),
    others: await findKeys(tx.db, { agent }),
  });
  const { key } = await commit(core, { agents: [agent], load }, ({ agentState, now, login, others }) => {
    if (!login) throw loginOver();
    if (!agentState.rulebook.isUser(login.agent, person))
      throw new Problem('forbidden', `${person} is no longer among the users of ${login.agent}.`);
    if (others.length >= MOST_KEYS)
      throw new Problem(
        'forbidden',
        `You have ${MOST_KEYS} keys for this agent. Revoke one with the keys command in chat.`,
      );
    const key = writeKey(core.setup.signingKey, agentState, randomBytes(32).toString('base64url'));
    const stored: PersonalKey = {
      ...{ agent, account, client, digest: hashKey(key), createdAt: now },
      ref: `k-${randomBytes(6).toString('hex')}`,
    };
    const events = [keyEvent(stored, 'created', person, now)];
    return { key, changes: { personalAgents: [agent], keys: [stored], endedLogins: [login], events } };
  });
  return { key, agent: seen.agent, person };
}
