import type { IncomingHttpHeaders } from 'node:http';
import OAuth2Server from '@node-oauth/oauth2-server';
import { hashKey } from '../../config/secrets.ts';
import type { Core } from '../../operations/core/core.ts';
import { awaitLogin, collectKey, type StartedLogin, startLogin } from '../../operations/keys/login.ts';
import { ANY_AGENT, type App } from '../../rules/keys/login.ts';
import { Problem } from '../../wire/problems.ts';
import { agentAt } from './addresses.ts';
import { findClient, isSame, mayRedirect, type RegisteredClient } from './clients.ts';

const { InvalidGrantError, InvalidRequestError, OAuthError } = OAuth2Server;

const S256_CHALLENGE = /^[\w-]{43}$/;
const LONGEST_STATE = 2_000;
/** The library compares a code's end with this machine's clock. A login ends by the database's, before it is found. */
const NEVER = new Date(8.64e15);

/** A request to one of the OAuth routes. `parameters` are those of its query, or of its form. */
export interface Visit {
  core: Core;
  origin: string;
  address: string;
  headers: IncomingHttpHeaders;
  parameters: Record<string, string>;
}

export const oauthError = (name: string, message: string) => new OAuthError(message, { code: 400, name });

/** The library's types ask every model for every grant's functions, though it calls only those of the step at hand. */
const serverWith = (model: Partial<OAuth2Server.AuthorizationCodeModel>) =>
  new OAuth2Server({ model: model as OAuth2Server.AuthorizationCodeModel, requirePKCE: true });

const asModel = (client: RegisteredClient | undefined) =>
  client && { ...client, redirectUris: client.redirects, grants: ['authorization_code'] };

/** The agent for which a token is asked. A token for another server's resource is never made. */
function agentIn({ origin, parameters: { resource } }: Visit): string | undefined {
  if (resource === undefined) return undefined;
  const named = URL.parse(resource);
  // The specification lets a client name the server by its origin alone.
  const agent = named?.origin === origin ? agentAt(named.pathname.replace(/^\/$/, '/mcp')) : undefined;
  if (agent === undefined)
    throw oauthError('invalid_target', `The resource must be ${origin}/mcp, or that and an agent’s name.`);
  return agent;
}

/** Checks an authorization request, and starts its login. The login's secret will be the authorization code. */
export async function authorize(visit: Visit): Promise<{ app: App; login: StartedLogin }> {
  const { core, origin, address, headers, parameters } = visit;
  const { redirect_uri, state, code_challenge_method } = parameters;
  const agent = agentIn(visit) ?? ANY_AGENT;
  if (!redirect_uri) throw new InvalidRequestError('Missing parameter: `redirect_uri`');
  if (state && state.length > LONGEST_STATE)
    throw new InvalidRequestError('Invalid parameter: `state` is too long');
  const { started } = await serverWith({
    getClient: async (id) => asModel(findClient(core.setup.namingKey, id)),
    validateRedirectUri: async (uri, client) =>
      mayRedirect(client as OAuth2Server.Client & RegisteredClient, uri),
    async saveAuthorizationCode(code, client, user) {
      const { redirectUri, codeChallenge = '' } = code;
      if (code_challenge_method !== 'S256' || !S256_CHALLENGE.test(codeChallenge))
        throw new InvalidRequestError('Invalid parameter: `code_challenge` must be made with S256');
      const app: App = {
        ...{ kind: 'app', name: client.name, redirect: new URL(redirectUri).href },
        request: { client: hashKey(client.id), issuer: origin, agent, redirectUri, codeChallenge, state },
      };
      const login = await startLogin(core, agent, app, address);
      return { ...code, authorizationCode: login.secret, client, user, started: { app, login } };
    },
  }).authorize(
    new OAuth2Server.Request({ method: 'GET', headers, query: parameters }),
    new OAuth2Server.Response(),
    // Who the person is becomes known only in chat.
    { allowEmptyState: true, authenticateHandler: { handle: () => ({}) } },
  );
  return started;
}

/** Where the browser goes once the person has answered in chat. */
export function returnAddress({ request }: App, answer: { code: string } | { error: string }): string {
  const { redirectUri, state, issuer } = request;
  const address = new URL(redirectUri);
  for (const [name, value] of Object.entries({ ...answer, state, iss: issuer }))
    if (value) address.searchParams.set(name, value);
  return address.href;
}

/** Trades the code of a confirmed login for a personal key, which lasts until it is revoked. */
export async function issueToken(visit: Visit): Promise<object> {
  const { core, headers, parameters } = visit;
  const agent = agentIn(visit);
  let asking: RegisteredClient | undefined;
  const response = new OAuth2Server.Response();
  await serverWith({
    async getClient(id, secret = '') {
      asking = findClient(core.setup.namingKey, id);
      return (asking?.secret === undefined || isSame(secret, asking.secret)) && asModel(asking);
    },
    async getAuthorizationCode(authorizationCode) {
      const { state, client: app } = (await awaitLogin(core, authorizationCode)) ?? {};
      const client = asModel(asking);
      if (
        state !== 'confirmed' ||
        app?.kind !== 'app' ||
        !client ||
        app.request.client !== hashKey(client.id)
      )
        return false;
      if (agent !== undefined && agent !== app.request.agent)
        throw oauthError('invalid_target', 'The code was given for another resource.');
      const { redirectUri, codeChallenge } = app.request;
      return {
        authorizationCode,
        redirectUri,
        codeChallenge,
        codeChallengeMethod: 'S256',
        expiresAt: NEVER,
        client,
        user: {},
      };
    },
    // The commit that makes the key uses the code up, so that one of two racing requests fails.
    revokeAuthorizationCode: async () => true,
    async saveToken({ authorizationCode }, client, user) {
      try {
        return { accessToken: (await collectKey(core, authorizationCode, 'app')).key, client, user };
      } catch (error) {
        const isFinal = error instanceof Problem && ['expired', 'forbidden'].includes(error.code);
        throw isFinal ? new InvalidGrantError(error.message) : error;
      }
    },
  }).token(new OAuth2Server.Request({ method: 'POST', headers, query: {}, body: parameters }), response, {
    requireClientAuthentication: { authorization_code: false, refresh_token: false },
  });
  return response.body;
}
