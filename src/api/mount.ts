import type { FastifyInstance } from 'fastify';
import type { Core } from '../operations/core/core.ts';
import { queueOf } from '../operations/queues.ts';
import { InFlight } from '../operations/shares/in-flight.ts';
import type { Caller } from '../rules/facts.ts';
import { checkExact, parseExactJson } from '../wire/json.ts';
import { HangUp } from './hang-up.ts';
import { schemaOf } from './openapi.ts';
import type { AnyRoute, Exchange } from './route.ts';

declare module 'fastify' {
  interface FastifyRequest {
    caller: Caller;
    inFlight: InFlight;
  }
}

/** Serves a route: checks the sender's key and its share (its quota), reads the body, and runs the handler. */
export function mount(
  api: FastifyInstance,
  core: Core,
  route: AnyRoute,
  auth: (header?: string) => Caller,
): void {
  const { shares, queues } = core;
  const isAgentRoute = route.key === undefined;
  const urgent = route.runs === 'urgent';
  const parse = (bytes: Buffer) => (route.signedBy ? bytes : bytes.length === 0 ? {} : parseExactJson(bytes));

  function run(exchange: Exchange<unknown, unknown>, inFlight: InFlight): unknown {
    if (route.signedBy) {
      const source = route.signedBy(exchange);
      inFlight.moveTo(shares.of('source', source));
      // The handler parses a signed body, so it is paced under its source's share.
      return queues.add(queueOf.events(source), () => inFlight.paced().then(() => route.handle(exchange)));
    }
    if (exchange.wait) inFlight.markWaiting();
    if (route.runs || !isAgentRoute) return route.handle(exchange);
    return queues.add(queueOf.requests(exchange.caller.agent), async () => route.handle(exchange));
  }

  api.route<{ Params: Record<string, string>; Querystring: { wait?: number } }>({
    method: route.method,
    url: route.path,
    schema: schemaOf(route),
    // Before the body is read, so that a refusal costs nothing.
    onRequest(request, reply, done) {
      request.caller = auth(request.headers.authorization);
      const share = isAgentRoute ? shares.of('agent', request.caller.agent) : shares.strangers;
      const inFlight = new InFlight(share, reply.raw);
      request.inFlight = inFlight;
      if (!urgent) inFlight.check();
      inFlight.read(urgent, (bytes) => {
        if (bytes instanceof Error) return done(bytes);
        inFlight.pace(urgent, () => {
          // Its sender gave up while it waited, and may have sent it again.
          if (reply.raw.destroyed && !urgent) return;
          try {
            request.body = parse(bytes);
          } catch (error) {
            return done(error as Error);
          }
          done();
        });
      });
    },
    async handler({ caller, inFlight, params, body, query, headers, raw }, reply) {
      const [id = ''] = Object.values(params);
      checkExact([id, query]);
      const wait = query.wait ? { ms: query.wait * 1_000, signal: new HangUp(reply.raw) } : undefined;
      const respond = (status: number, contentType?: string, further = {}) => {
        reply.code(status).headers(further);
        if (contentType) reply.type(contentType);
      };
      inFlight.retain();
      try {
        const address = isAgentRoute ? '' : (raw.socket.remoteAddress ?? '');
        const answer = await run(
          { core, caller, id, body, query, headers, address, wait, respond },
          inFlight,
        );
        return isAgentRoute ? inFlight.answer(answer, urgent) : answer;
      } finally {
        inFlight.release();
      }
    },
  });
}
