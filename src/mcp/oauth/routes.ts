import type { IncomingMessage, ServerResponse } from 'node:http';
import OAuth2Server from '@node-oauth/oauth2-server';
import { agentOf } from '../../operations/authenticate.ts';
import type { Core } from '../../operations/core/core.ts';
import { giveUpKey } from '../../operations/keys/keys.ts';
import { Throttle } from '../../operations/keys/throttle.ts';
import { InFlight } from '../../operations/shares/in-flight.ts';
import { parseExactJson } from '../../wire/json.ts';
import { headersFor, PROBLEMS, Problem } from '../../wire/problems.ts';
import { checkHostAndOrigin, problemOf } from '../auth.ts';
import { agentAt, offersOAuth, originOf, pathOf, RESOURCE_METADATA } from './addresses.ts';
import { AUTH_METHODS, isSafeRedirect, newClient, registration } from './clients.ts';
import { type Answer, awaitConsent, consent, WAIT_PATH } from './consent.ts';
import { issueToken, oauthError, type Visit } from './grant.ts';
import { errorPage, PAGE_HEADERS } from './pages.ts';

const AUTHORIZE_PATH = '/oauth/authorize';
const WAIT_MS = 25_000;
const LONGEST_BODY = 16_384;
const ALWAYS = {
  'cache-control': 'no-store',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

/** One login takes about ten. Starting one has a lower limit of its own. */
const requests = new Throttle(600, 60_000);

const ok = (body: object): Answer => ({ status: 200, body });

const serverMetadata = (origin: string) => ({
  issuer: origin,
  authorization_endpoint: `${origin}${AUTHORIZE_PATH}`,
  token_endpoint: `${origin}/oauth/token`,
  registration_endpoint: `${origin}/oauth/register`,
  revocation_endpoint: `${origin}/oauth/revoke`,
  response_types_supported: ['code'],
  grant_types_supported: ['authorization_code'],
  code_challenge_methods_supported: ['S256'],
  token_endpoint_auth_methods_supported: AUTH_METHODS,
  revocation_endpoint_auth_methods_supported: AUTH_METHODS,
  authorization_response_iss_parameter_supported: true,
});

const resourceMetadata = (origin: string, agent: string) => ({
  resource: `${origin}${pathOf(agent)}`,
  authorization_servers: [origin],
  bearer_methods_supported: ['header'],
  resource_name: 'Signoff',
});

/** A client may list addresses that it cannot have here beside those that it can, and is told which it got. */
function register(core: Core, body: Buffer): Answer {
  const { data, error } = registration.safeParse(parseExactJson(body));
  if (!data)
    throw oauthError(
      'invalid_client_metadata',
      `${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}`,
    );
  const uris = data.redirect_uris.filter(isSafeRedirect);
  if (uris.length === 0)
    throw oauthError(
      'invalid_redirect_uri',
      'A redirect URI is HTTPS or on loopback, has no fragment, and is at most 300 ASCII characters.',
    );
  const { id, secret } = newClient(
    core.setup.namingKey,
    data.client_name,
    uris,
    data.token_endpoint_auth_method !== 'none',
  );
  const granted = { redirect_uris: uris, grant_types: ['authorization_code'], response_types: ['code'] };
  const credentials = {
    client_id: id,
    ...(secret && { client_secret: secret, client_secret_expires_at: 0 }),
  };
  return { status: 201, body: { ...data, ...granted, ...credentials } };
}

/** Whoever holds a token may end it. The answer is the same for one that never was. */
async function revoke({ core, parameters: { token } }: Visit): Promise<Answer> {
  if (!token) throw oauthError('invalid_request', 'Missing parameter: `token`');
  try {
    await giveUpKey(core, agentOf(core, `Bearer ${token}`));
  } catch (error) {
    if (!(error instanceof Problem && ['unauthorized', 'not_found'].includes(error.code))) throw error;
  }
  return ok({});
}

function parametersIn(text: string): Record<string, string> {
  const entries = [...new URLSearchParams(text)].filter(([, value]) => value !== '');
  if (new Set(entries.map(([name]) => name)).size < entries.length)
    throw oauthError('invalid_request', 'A parameter is given twice.');
  return Object.fromEntries(entries);
}

async function readBody(core: Core, response: ServerResponse): Promise<Buffer> {
  const inFlight = new InFlight(core.shares.strangers, response);
  const body = await new Promise<Buffer | Error>((resolve) => inFlight.read(false, resolve));
  if (body instanceof Error) throw body;
  if (body.length > LONGEST_BODY) throw new Problem('too_large', 'The body is larger than 16 KiB.');
  return body;
}

async function answer(core: Core, request: IncomingMessage, response: ServerResponse): Promise<Answer> {
  const { method, headers, socket, url = '' } = request;
  const [path = '', query = ''] = url.split(/\?(.*)/s);
  const [origin, address] = [originOf(request), socket.remoteAddress ?? ''];
  if (!origin || !offersOAuth(core.rulebook))
    throw new Problem('not_found', 'No agent of this server takes OAuth logins.');
  if (!requests.take(core, address))
    throw new Problem('rate_limited', 'There were too many requests. Try again in a minute.');
  const body = await readBody(core, response);
  const visit = (text: string): Visit => ({ core, origin, address, headers, parameters: parametersIn(text) });

  switch (`${method} ${path}`) {
    case 'GET /.well-known/oauth-authorization-server':
      return ok(serverMetadata(origin));
    case 'POST /oauth/register':
      return register(core, body);
    case `GET ${AUTHORIZE_PATH}`:
      return consent(visit(query));
    case `GET ${WAIT_PATH}`: {
      const left = new AbortController();
      response.once('close', () => left.abort());
      return awaitConsent(visit(query), { ms: WAIT_MS, signal: left.signal });
    }
    case 'POST /oauth/token':
      return ok(await issueToken(visit(body.toString())));
    case 'POST /oauth/revoke':
      return revoke(visit(body.toString()));
  }
  const isMetadata = method === 'GET' && path.startsWith(RESOURCE_METADATA);
  const agent = isMetadata ? agentAt(path.slice(RESOURCE_METADATA.length) || '/mcp') : undefined;
  if (agent === undefined) throw new Problem('not_found', 'There is no such route.');
  return ok(resourceMetadata(origin, agent));
}

/** A browser gets a page and no redirect, since anyone can register an address to be sent to. */
function refusal(core: Core, { url = '', headers }: IncomingMessage, thrown: unknown): Answer {
  // The library wraps what its model throws.
  const error = thrown instanceof OAuth2Server.ServerError ? (thrown.inner ?? thrown) : thrown;
  const { status, name, message } =
    error instanceof OAuth2Server.OAuthError && error.code < 500
      ? { status: error.code, name: error.name, message: error.message }
      : asOAuthError(problemOf(error, core.log));
  const further =
    status === 401 && headers.authorization
      ? { 'www-authenticate': 'Basic realm="Signoff"' }
      : headersFor(status);
  if (url.startsWith(AUTHORIZE_PATH))
    return { status, headers: { ...further, ...PAGE_HEADERS }, body: errorPage(message) };
  return { status, headers: further, body: { error: name, error_description: message } };
}

function asOAuthError({ code, message }: Problem) {
  const status = PROBLEMS[code];
  if (status === 429 || status === 503) return { status, name: 'temporarily_unavailable', message };
  return { status, name: status >= 500 ? 'server_error' : 'invalid_request', message };
}

/** The authorization server of `/mcp`. None of its routes needs a key, and none says which agents or people there are. */
export async function serveOAuth(
  core: Core,
  listeningOn: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  let given: Answer;
  try {
    checkHostAndOrigin(request, listeningOn, core.env);
    given = await answer(core, request, response);
  } catch (error) {
    request.resume();
    given = refusal(core, request, error);
  }
  const { status, headers, body } = given;
  response.writeHead(status, { 'content-type': 'application/json', ...ALWAYS, ...headers });
  response.end(typeof body === 'object' ? JSON.stringify(body) : body);
}
