import type { IncomingMessage } from 'node:http';
import { unescape as percentDecoded } from 'node:querystring';
import type { Rulebook } from '../../config/rulebook.ts';
import { name } from '../../config/schema/primitives.ts';
import { ANY_AGENT } from '../../rules/keys/login.ts';

export const LOOPBACK = /^(localhost|127(\.\d+){3}|\[?::1\]?)$/;
export const RESOURCE_METADATA = '/.well-known/oauth-protected-resource';

/** Without an agent that takes personal keys, there is no OAuth at all. */
export const offersOAuth = ({ config }: Rulebook): boolean =>
  Object.values(config.agents).some(({ users }) => users);

/** The server as this client reaches it, which is also the issuer. OAuth needs HTTPS anywhere but on loopback. */
export function originOf({ headers }: IncomingMessage): string | undefined {
  const plain = URL.parse(`http://${headers.host ?? ''}`);
  if (!plain) return undefined;
  return LOOPBACK.test(plain.hostname) ? plain.origin : new URL(`https://${headers.host}`).origin;
}

/** The agent that `/mcp/AGENT` names, whether or not there is one. Undefined for a path that is neither that nor `/mcp`. */
export function agentAt(path: string): string | undefined {
  const [matched, written] = /^\/mcp(?:\/([^/]+))?\/?$/.exec(path) ?? [];
  if (written === undefined) return matched && ANY_AGENT;
  return name.safeParse(percentDecoded(written)).data;
}

export const pathOf = (agent: string): string =>
  agent === ANY_AGENT ? '/mcp' : `/mcp/${encodeURIComponent(agent)}`;

/** The `WWW-Authenticate` header that tells a client where to log in. */
export function challengeFor(request: IncomingMessage, agent: string): string {
  const metadata = `resource_metadata="${originOf(request)}${RESOURCE_METADATA}${pathOf(agent)}"`;
  return request.headers.authorization ? `Bearer error="invalid_token", ${metadata}` : `Bearer ${metadata}`;
}
