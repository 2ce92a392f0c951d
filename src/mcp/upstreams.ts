import { isDeepStrictEqual } from 'node:util';
import {
  type CallToolResult,
  type Tool as ListedTool,
  type Progress,
  ProtocolError,
  ProtocolErrorCode,
  SdkHttpError,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import type { Tool } from '../config/catalog.ts';
import { type Attempt, confirmRun } from '../operations/calls/run.ts';
import { Unanswered } from '../operations/calls/unanswered.ts';
import { scrubbed } from '../operations/secrets.ts';
import { withLongIntegers } from '../policy/long-integers.ts';
import { TOOL_ERROR } from '../rules/calls/budget.ts';
import type { Call } from '../rules/calls/call.ts';
import { reportExpired } from '../runner/credentials.ts';
import { NotSent } from '../runner/errors.ts';
import { notSent } from '../runner/send.ts';
import { rawNumber } from '../wire/numbers.ts';
import { Problem } from '../wire/problems.ts';
import { refusal } from './answers.ts';
import { describeFailure, isOurs, wasTurnedAway } from './failures.ts';
import { evidenceOf } from './results.ts';
import { type Surroundings, Upstream } from './upstream.ts';

/** Any other error may come from a tool that has done some or all of its work. */
const NOT_TAKEN = [
  ProtocolErrorCode.ParseError,
  ProtocolErrorCode.InvalidRequest,
  ProtocolErrorCode.MethodNotFound,
  ProtocolErrorCode.InvalidParams,
];
/** A server that has restarted answers one of these to a session that it no longer knows. */
const SESSION_LOST = [400, 404];
/** The call's own signal ends it. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** The servers of the active config, and the running of their tools. */
export class Upstreams {
  /** By ref, who wants to hear how a call is getting on. */
  readonly listeners = new Map<string, (progress: Progress) => void>();
  readonly #upstreams = new Map<string, Upstream>();
  readonly #stopping = new Set<Promise<void>>();
  readonly #unanswered: Unanswered;
  #stopped = false;

  constructor(private readonly around: Surroundings) {
    this.#unanswered = new Unanswered(around.core);
  }

  /** Starts what is new or down, and stops what is gone or revoked. Resolves when each is up or has failed. */
  async tend(): Promise<void> {
    this.#follow();
    await Promise.all([...this.#upstreams.values()].map((upstream) => upstream.tend()));
  }

  /**
   * Throws a `Problem` while the tool's server is down, so that no approval is used up on it. What a person
   * approved may have changed unannounced while they thought it over, so then the tools are read again.
   */
  async prepare(call: Call): Promise<void> {
    const { core } = this.around;
    const { server, credential } = core.rulebook.tools.find(call.document.tool) ?? {};
    if (server === undefined) return;
    const upstream = this.#named(server);
    try {
      await (call.progress.ask ? upstream.relist() : upstream.client());
    } catch (error) {
      if (credential && upstream.loginExpired) await reportExpired(core, credential, call);
      throw error;
    }
  }

  /** By server, why it is down or which of its tools are left out. */
  problems(): Record<string, string[]> {
    return Object.fromEntries([...this.#upstreams].map(([name, { problems }]) => [name, problems]));
  }

  async execute(call: Call, tool: Tool, signal: AbortSignal, again = false): Promise<Attempt> {
    const { core } = this.around;
    let upstream: Upstream;
    let client: Awaited<ReturnType<Upstream['client']>>;
    try {
      upstream = this.#named(tool.server ?? '');
      // The gateway has prepared its own calls before their claim.
      const prepares = call.terms.runBy === 'signoff';
      if (prepares) await this.prepare(call);
      client = await upstream.client();
      // A server may take long to start or to list its tools, and a control may have come meanwhile.
      if (prepares || again) await confirmRun(core, call);
    } catch (error) {
      throw error instanceof Problem ? new NotSent(error.message) : error;
    }
    if (core.rulebook.tools.find(tool.name)?.digest !== tool.digest)
      throw new NotSent('The tool’s definition has changed');

    const name = tool.nameAtServer ?? tool.name.slice(upstream.name.length + 1);
    const listener = this.listeners.get(call.ref);
    const evidence = (result: CallToolResult) => evidenceOf(core, this.#unanswered, call, result);
    const params = { name, arguments: withLongIntegers(tool.argsSchema, call.document.args, rawNumber) };
    const send = async (renewed: boolean) => {
      if (renewed) await confirmRun(core, call);
      return client.callTool(params, {
        signal,
        timeout: NO_TIMEOUT_MS,
        toolDefinition: { name, inputSchema: tool.argsSchema as ListedTool['inputSchema'] },
        onprogress: listener && ((progress) => listener(scrubbed(core, progress))),
      });
    };
    let result: CallToolResult;
    try {
      result = await upstream.busyWith({ call, signal }, () => upstream.login.authorized(send));
    } catch (error) {
      if (isOurs(error)) return notSent(error);
      const because = `The MCP server ${upstream.name} gave no result: ${describeFailure(error)}`;
      if (error instanceof ProtocolError) {
        const outcome = NOT_TAKEN.includes(error.code) ? 'failed' : 'unknown';
        return { outcome, because, evidence: await evidence(refusal(error.message)) };
      }
      if (!wasTurnedAway(error)) return { outcome: 'unknown', because };
      // The connection is sound, and other calls may be under way on it.
      if (error instanceof UnauthorizedError) return { outcome: 'failed', because, loginExpired: true };
      await upstream.discard(client);
      if (!again && error instanceof SdkHttpError && SESSION_LOST.includes(error.status))
        return this.execute(call, tool, signal, true);
      return { outcome: 'failed', because };
    }
    return result.isError
      ? { outcome: 'failed', evidence: await evidence(result), because: TOOL_ERROR }
      : { outcome: 'succeeded', evidence: await evidence(result) };
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#follow();
    await Promise.all(this.#stopping);
  }

  #named(name: string): Upstream {
    this.#follow();
    const upstream = this.#upstreams.get(name);
    if (!upstream) throw new Problem('unavailable', `The MCP server ${name} has been stopped.`);
    return upstream;
  }

  #follow(): void {
    const wanted = this.#stopped ? {} : this.around.core.rulebook.config.mcp_servers;
    for (const [name, upstream] of this.#upstreams) {
      if (isDeepStrictEqual(upstream.server, wanted[name])) continue;
      this.#upstreams.delete(name);
      const stopping = upstream.stop().finally(() => this.#stopping.delete(stopping));
      this.#stopping.add(stopping);
    }
    for (const [name, server] of Object.entries(wanted)) {
      if (!this.#upstreams.has(name))
        this.#upstreams.set(name, new Upstream(name, server, this.around, Promise.all(this.#stopping)));
    }
  }
}
