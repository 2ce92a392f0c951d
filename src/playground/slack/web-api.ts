import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { Refusal } from './block-kit.ts';
import { Faults } from './faults.ts';
import { type Installation, METHODS, requireScope } from './methods.ts';
import { RateLimits } from './rate-limits.ts';
import type { Args } from './workspace.ts';

export const CREDENTIALS = {
  botToken: 'xoxb-simulated',
  appToken: 'xapp-simulated',
  signingSecret: 'simulated-signing-secret',
};

/** Something that the app sent, whether or not Slack then took it. */
export interface Received {
  /** A Web API method, `response_url`, or `ack` for an acknowledgement with content. */
  method: string;
  args: Args;
  /** Every byte of it, with the form encoding undone. */
  text: string;
  conversation?: string;
  /** With a conversation, the reader of an ephemeral message. Without, the owner of a modal or Home tab. */
  user?: string;
  /** Slack's error code, or the kind of fault that hit it. */
  error?: string;
  detail?: string;
}

interface Answer {
  status: number;
  body: object;
  retryAfter?: number;
}

const JSON_ARGS = ['blocks', 'view', 'metadata'];
const RESPONSE_PATH = '/respond/';

const limited = (retryAfter: number): Answer => ({
  status: 429,
  body: { ok: false, error: 'ratelimited' },
  retryAfter,
});

export function readBody(stream: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    stream.on('data', (chunk) => chunks.push(chunk));
    stream.on('end', () => resolve(Buffer.concat(chunks).toString()));
    stream.on('error', reject);
  });
}

function parseArgs(body: string, contentType = ''): Args {
  if (contentType.startsWith('application/json')) return JSON.parse(body);
  const args: Args = {};
  for (const [key, value] of new URLSearchParams(body)) {
    args[key] = JSON_ARGS.includes(key) ? JSON.parse(value) : value;
  }
  return args;
}

/** Answers the app's requests: the Web API under `/api/`, and response URLs. */
export class WebApi {
  readonly requests: Received[] = [];
  readonly faults = new Faults();
  down = false;
  private readonly limits: RateLimits;

  constructor(
    private readonly installation: Installation,
    readonly options: { rateLimits: boolean; log: boolean },
  ) {
    this.limits = new RateLimits(installation.workspace.now);
  }

  record(entry: Omit<Received, 'text'>): Omit<Received, 'text'> {
    if (this.options.log) this.requests.push(Object.assign(entry, { text: JSON.stringify(entry.args) }));
    return entry;
  }

  async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url ?? '';
    const args = parseArgs(await readBody(request), request.headers['content-type']);
    const ticket = path.startsWith(RESPONSE_PATH) ? path.slice(RESPONSE_PATH.length) : undefined;
    const method = ticket ? 'response_url' : path.replace('/api/', '');
    const entry = this.record({ method, args, ...this.addressee(args, ticket) });
    const apply = (): Answer => {
      try {
        if (!ticket) return this.call(entry, request.headers.authorization?.replace('Bearer ', ''));
        this.installation.tickets.respond(ticket, args);
        return { status: 200, body: { ok: true } };
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        Object.assign(entry, { error: error.code, detail: error.detail });
        const needed = error.code === 'missing_scope' ? error.detail : undefined;
        return { status: ticket ? 404 : 200, body: { ok: false, error: error.code, needed } };
      }
    };
    const answer = await this.throughFaults(entry, apply);
    if (!answer) return void response.destroy();
    const { scopes } = this.installation;
    if (scopes) response.setHeader('x-oauth-scopes', scopes.join(','));
    if (answer.retryAfter) response.setHeader('retry-after', answer.retryAfter);
    response.statusCode = answer.status;
    response.setHeader('content-type', 'application/json').end(JSON.stringify(answer.body));
  }

  private async throughFaults(
    entry: Omit<Received, 'text'>,
    apply: () => Answer,
  ): Promise<Answer | undefined> {
    if (this.down) {
      entry.error = 'outage';
      return { status: 503, body: {} };
    }
    const planted = this.faults.take(entry.method, entry.conversation);
    if (!planted) return apply();
    const { fault, lifted } = planted;
    if (fault.kind === 'stall') {
      await (fault.ms === undefined ? lifted : Promise.race([lifted, delay(fault.ms, 0, { ref: false })]));
      return apply();
    }
    entry.error = fault.kind;
    if (fault.kind === 'rate_limit') return limited(fault.seconds ?? 1);
    if (fault.kind === 'error') return { status: 200, body: { ok: false, error: fault.error } };
    if (fault.applied) apply();
    return fault.kind === 'http' ? { status: fault.status ?? 500, body: {} } : undefined;
  }

  private call(entry: Omit<Received, 'text'>, bearer: string | undefined): Answer {
    const { method: name, args } = entry;
    const method = Object.hasOwn(METHODS, name) ? METHODS[name] : undefined;
    if (!method) throw new Refusal('unknown_method');
    const token = bearer ?? args.token;
    if (!token) throw new Refusal('not_authed');
    const { appToken, botToken } = CREDENTIALS;
    if (token !== appToken && token !== botToken) throw new Refusal('invalid_auth');
    if ((token === appToken) !== (name === 'apps.connections.open'))
      throw new Refusal('not_allowed_token_type');
    requireScope(this.installation, method.scope);
    const wait = this.options.rateLimits ? this.limits.take(name, method.perMinute, args.channel) : 0;
    if (wait === 0) return { status: 200, body: { ok: true, ...method.run(args, this.installation) } };
    entry.error = 'ratelimited';
    return limited(wait);
  }

  private addressee(args: Args, ticket: string | undefined): Pick<Received, 'conversation' | 'user'> {
    const { tickets, workspace } = this.installation;
    const origin = tickets.find(ticket ?? args.trigger_id);
    if (origin && ticket)
      return { conversation: origin.conversation, user: tickets.soleReader(origin, args) };
    if (origin) return { user: origin.user };
    if (args.view_id) return { user: workspace.modalById(args.view_id)?.content.user };
    return {
      conversation: args.channel as string | undefined,
      user: (args.user_id ?? (args.channel && args.user)) as string | undefined,
    };
  }
}
