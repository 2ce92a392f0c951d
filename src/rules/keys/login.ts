import type { Rulebook } from '../../config/rulebook.ts';
import { Problem } from '../../wire/problems.ts';

/** What asks for a key. Whoever started the login wrote all of it. */
export type Client = { kind: 'computer'; name: string } | App;

/** An OAuth client, and where it sends the person's browser afterwards. */
export interface App {
  kind: 'app';
  name: string;
  redirect: string;
  /** Its authorization request, which the request for the token must match. `client` is a digest of its id. */
  request: {
    client: string;
    issuer: string;
    agent: string;
    redirectUri: string;
    codeChallenge: string;
    state: string | undefined;
  };
}

/** An app's login may name no agent. It is then for the one agent of which its person is a user. */
export const ANY_AGENT = '';

/** A request for a personal key, until that is collected. */
export interface Login {
  /** The digest of the secret that collects the key. */
  ref: string;
  /** The digest of the code that the person types. */
  code: string;
  /** As it was asked for, so the config may have no such agent. */
  agent: string;
  client: Client;
  state: 'pending' | 'confirmed' | 'denied';
  /** The first user to type the code, such as `slack:U123`. Nobody who reads it after them can use it. */
  account: string | null;
  createdAt: number;
  expiresAt: number;
}

/** Someone in chat, as their platform vouched for them. */
export interface Typist {
  person: string;
  account: string;
  isMember: boolean;
}

export const LOGIN_LASTS_MS = 10 * 60_000;
/** So that a login which is confirmed in its last second is still collected. */
const COLLECTED_WITHIN_MS = 60_000;

export function refuseGuest({ isMember }: Typist): void {
  if (!isMember)
    throw new Problem(
      'forbidden',
      'Only a full member of the organisation can connect, and Signoff could not confirm that you are one.',
    );
}

/** The login, now this person's alone to answer. */
export function takeUp(rulebook: Rulebook, now: number, login: Login | undefined, typist: Typist): Login {
  const { person, account } = typist;
  refuseGuest(typist);
  if (login?.state !== 'pending' || now >= login.expiresAt || (login.account ?? account) !== account)
    throw new Problem(
      'not_found',
      'That code is wrong, has expired or has been used. Start the login again for a new one.',
    );
  if (login.agent === ANY_AGENT) return { ...login, account, agent: onlyAgentOf(rulebook, person) };
  if (!rulebook.agent(login.agent)?.users)
    throw new Problem(
      'forbidden',
      'That login is for no agent that takes personal keys. Check the agent’s name, and start it again.',
    );
  if (!rulebook.isUser(login.agent, person))
    throw new Problem('forbidden', `You are not among the users of ${login.agent}. Ask an admin to add you.`);
  return { ...login, account };
}

function onlyAgentOf(rulebook: Rulebook, person: string): string {
  const agents = rulebook.agentNames().filter((name) => rulebook.isUser(name, person));
  const [first, second] = agents;
  if (first === undefined)
    throw new Problem('forbidden', 'You are among the users of no agent. Ask an admin to add you.');
  if (second === undefined) return first;
  const endings = agents.map((name) => `/mcp/${name}`).join(' or ');
  throw new Problem(
    'invalid_request',
    `You may use several agents. In the app, end Signoff’s address with ${endings}, and connect again.`,
  );
}

export const answered = (login: Login, now: number, state: 'confirmed' | 'denied'): Login => ({
  ...login,
  state,
  expiresAt: Math.max(login.expiresAt, now + COLLECTED_WITHIN_MS),
});
