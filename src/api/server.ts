import { createServer, type RequestListener } from 'node:http';
import { Ajv2020 } from 'ajv/dist/2020.js';
import Fastify, { type FastifyError, type FastifyInstance, type FastifyReply } from 'fastify';
import type { Core } from '../operations/core/core.ts';
import { Problem } from '../wire/problems.ts';
import { authFor, type OperatorKeys } from './keys.ts';
import { mount } from './mount.ts';
import { describeRoutes } from './openapi.ts';
import { oneAtATime } from './pipelining.ts';
import { problemOf, sendProblem } from './problems.ts';
import type { AnyRoute } from './route.ts';

export interface ApiOptions {
  core: Core;
  keys: OperatorKeys;
  routes: AnyRoute[];
  /** Handlers that bypass Fastify, to verify a request and read its body themselves. A path may end in `/`, for a prefix. */
  listeners: Record<string, RequestListener>;
  /** Requests wait for this, and are dropped if it rejects. */
  started: Promise<void>;
}

/** Longer than a load balancer's usual minute, so that it never reuses a connection that is closing. */
const KEEP_ALIVE_MS = 72_000;
const LONGEST_ENCODED_ID = 200 * 12;
const LONGEST_DRAIN_MS = 10_000;

export async function createApi(options: ApiOptions): Promise<FastifyInstance> {
  const { core, keys, routes, listeners, started } = options;
  const paths = Object.entries(listeners);
  const listenerFor = (url = '') =>
    paths.find(
      ([path]) =>
        url.startsWith(path) &&
        (path.endsWith('/') || url.length === path.length || url[path.length] === '?'),
    )?.[1];
  const refuse = (error: FastifyError, _request: unknown, reply: FastifyReply) =>
    sendProblem(reply, problemOf(error, core.log));

  const api = Fastify({
    routerOptions: { maxParamLength: LONGEST_ENCODED_ID },
    return503OnClosing: false,
    frameworkErrors: refuse,
    serverFactory: (handler) =>
      createServer(
        { keepAliveTimeout: KEEP_ALIVE_MS },
        oneAtATime(
          after(started, (request, response) => (listenerFor(request.url) ?? handler)(request, response)),
        ),
      ),
  });
  api.decorateRequest('caller');
  api.decorateRequest('inFlight');
  api.setErrorHandler(refuse);
  api.setNotFoundHandler((_request, reply) =>
    sendProblem(reply, new Problem('not_found', 'There is no such route. See /openapi.json.')),
  );

  // Fastify's own validator would coerce types and drop unknown fields.
  const exact = new Ajv2020({ validateFormats: false, validateSchema: false });
  const coercing = new Ajv2020({ validateFormats: false, validateSchema: false, coerceTypes: true });
  api.setValidatorCompiler(({ schema, httpPart }) => (data) => {
    // Compiled at its first use, for a quicker start. Ajv keeps the result.
    const validate = (httpPart === 'querystring' ? coercing : exact).compile(schema);
    return validate(data) || { error: validate.errors ?? [] };
  });
  api.setSerializerCompiler(() => JSON.stringify);
  api.removeAllContentTypeParsers();
  // A route reads its own body, under its sender's share.
  api.addContentTypeParser('*', (request, _stream, done) => done(null, request.body));

  await describeRoutes(api);
  for (const route of routes) mount(api, core, route, authFor(core, keys, route.key));
  return api;
}

function after(started: Promise<void>, serve: RequestListener): RequestListener {
  let current: RequestListener = (request, response) =>
    started.then(
      () => serve(request, response),
      () => response.destroy(),
    );
  started.then(
    () => {
      current = serve;
    },
    () => {},
  );
  return (request, response) => current(request, response);
}

/** Takes no new connection, and closes each open one as soon as it has had its answer. */
export async function drain(api: FastifyInstance): Promise<void> {
  const closeIdle = setInterval(() => api.server.closeIdleConnections(), 20);
  const giveUp = setTimeout(() => api.server.closeAllConnections(), LONGEST_DRAIN_MS);
  await api.close();
  clearInterval(closeIdle);
  clearTimeout(giveUp);
}
