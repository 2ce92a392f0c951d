import { createHmac, timingSafeEqual } from 'node:crypto';
import { userOf } from '../../config/agent-names.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import { type Changes, type LedgerEvent, merge } from '../changes.ts';
import { cutoffOf, storeCutoff } from '../cutoffs.ts';
import type { AgentState } from '../facts.ts';
import { oversees } from '../rights.ts';
import type { Client } from './login.ts';

/** A key of one person's own agent. Only its digest is kept. */
export interface PersonalKey {
  ref: string;
  digest: string;
  agent: string;
  /** The chat account that confirmed it, such as `slack:U123`. */
  account: string;
  client: Client;
  createdAt: number;
}

export type KeyHolder = Pick<PersonalKey, 'agent' | 'account'>;

const PREFIX = 'signoff_pk_';

/** A restore changes the signing key, and every earlier personal key then merely looks like one. */
export const looksPersonal = (key: string): boolean => key.startsWith(PREFIX);

/** What a key says of itself. */
export interface KeyClaims {
  agent: string;
  /** Its agent's epoch just before it was stored. */
  epoch: number;
}

const signatureOf = (signingKey: string, body: string): string =>
  createHmac('sha256', signingKey).update(`personal key\0${body}`).digest('base64url').slice(0, 22);

/** Signed, so that a made-up key costs no read and uses nobody's share. Only the stored digest makes it valid. */
export function writeKey(signingKey: string, { agent, epoch }: KeyClaims, random: string): string {
  const body = `${PREFIX}${Buffer.from(`${agent} ${epoch}`).toString('base64url')}.${random}`;
  return `${body}.${signatureOf(signingKey, body)}`;
}

export function readKey(signingKey: string, key: string): KeyClaims | undefined {
  if (!looksPersonal(key)) return undefined;
  const cut = key.lastIndexOf('.');
  const given = Buffer.from(key.slice(cut + 1));
  const expected = Buffer.from(signatureOf(signingKey, key.slice(0, cut)));
  if (given.length !== expected.length || !timingSafeEqual(given, expected)) return undefined;
  const claims = Buffer.from(key.slice(PREFIX.length, key.indexOf('.')), 'base64url').toString();
  const [agent = '', epoch] = claims.split(' ');
  return { agent, epoch: Number(epoch) };
}

/** Its own person, or someone who oversees them. */
export const mayRevoke = (rulebook: Rulebook, person: string, { agent }: KeyHolder): boolean =>
  userOf(agent) === person || oversees(rulebook, person, agent);

/** Why the config no longer stands behind this key. An outage of a platform is never a reason. */
export function whyOutdated(rulebook: Rulebook, { agent, account }: KeyHolder): string | undefined {
  if (rulebook.directory.personWith(account) !== userOf(agent))
    return 'its chat account now has another name in the config';
  return rulebook.agent(agent) ? undefined : 'its person is no longer among the agent’s users';
}

export const keyEvent = (
  { ref, agent }: PersonalKey,
  name: string,
  actor: string,
  at: number,
  because?: string,
): LedgerEvent => ({
  at,
  type: `key.${name}`,
  actor,
  agent,
  data: { key: ref, because },
});

/** No call says which of a person's keys made it, so all of theirs that have not started are closed. */
export const endKey = (
  agentState: AgentState,
  now: number,
  key: PersonalKey,
  by: string,
  because: string,
): Changes =>
  merge([
    { endedKeys: [key], events: [keyEvent(key, 'revoked', by, now, because)] },
    storeCutoff(cutoffOf(agentState, now, { kind: 'close', by, because })),
  ]);
