import { type Client, UnauthorizedError } from '@modelcontextprotocol/client';
import PQueue from 'p-queue';
import type { McpServer } from '../config/schema/mcp.ts';
import type { Core } from '../operations/core/core.ts';
import { scrubbed } from '../operations/secrets.ts';
import { learnTools } from '../operations/setup/change.ts';
import { LoginExpired, NotSent } from '../runner/errors.ts';
import { Problem } from '../wire/problems.ts';
import { ASK_TOOL } from '../wire/questions.ts';
import { connect, type Target } from './connect.ts';
import { misnamed, readDefinitions } from './definitions.ts';
import { CallsUnderWay, elicit, type UnderWay } from './elicitation.ts';
import { describeFailure, isOurs } from './failures.ts';
import { ServerLogin } from './server-login.ts';

const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 30_000;
/** Not every server says when its tools change. */
const RELIST_MS = 60_000;

export interface Surroundings {
  core: Core;
  /** The config's folder, in which programs start. */
  folder: string;
}

interface Link {
  secret: string | undefined;
  mayAsk: boolean;
  client: Promise<Client>;
  ending: AbortController;
}

/** This process's connection to one server: started, kept up and kept in step with its credential. */
export class Upstream {
  readonly login: ServerLogin;
  #link: Link | undefined;
  readonly #underWay = new CallsUnderWay();
  #ended: Promise<unknown>;
  readonly #listings = new PQueue({ concurrency: 1 });
  #listedAt = 0;
  #unusable: string[] = [];
  #trouble: { reason: string; loginExpired: boolean } | undefined;
  #failures = 0;
  #retryAt = 0;
  #stopped = false;

  constructor(
    readonly name: string,
    readonly server: McpServer,
    private readonly around: Surroundings,
    predecessorEnded: Promise<unknown>,
  ) {
    this.#ended = predecessorEnded;
    this.login = new ServerLogin(around.core, server.credential);
  }

  /** A connection whose tools have been learned. Throws a `Problem` that says why there is none. */
  async client(): Promise<Client> {
    if (!this.#link && performance.now() < this.#retryAt) throw this.#unavailable();
    try {
      await this.login.read();
    } catch (error) {
      if (!isOurs(error)) throw error;
      this.#drop();
      // A revocation is lifted at once, but a token endpoint must not be asked every second.
      if (error instanceof NotSent) this.#lose(error);
      else this.#complain(error);
      throw this.#unavailable();
    }
    // A program gets a new value only by a restart, which waits for its calls to end.
    const isStale = this.server.command && this.#link?.secret !== this.login.secret;
    // A server learns whether it may ask people only as it connects.
    if (this.#underWay.size === 0 && (isStale || this.#link?.mayAsk !== this.#mayAsk)) this.#drop();
    if (!this.#link && (this.#stopped || performance.now() < this.#retryAt)) throw this.#unavailable();
    this.#link ??= this.#underWay.apart(() => this.#open());
    return this.#link.client;
  }

  /** Whether it is down because its credential is no longer taken. */
  get loginExpired(): boolean {
    return this.#trouble?.loginExpired === true;
  }

  /** What `signoff check` would say of it. */
  get problems(): string[] {
    if (this.#trouble) return [this.#unavailable().message];
    const { config, learned } = this.around.core.rulebook;
    return [...this.#unusable, ...misnamed(config, this.name, learned.tools[this.name] ?? [])];
  }

  busyWith<T>(work: UnderWay, request: () => Promise<T>): Promise<T> {
    return this.#underWay.run(work, this.#link?.mayAsk === true, request);
  }

  /** Learns the tools as they are at this moment. */
  async relist(): Promise<void> {
    const client = await this.client();
    await this.#learn(client).catch(async () => {
      if (this.#underWay.size > 0)
        throw new Problem('unavailable', `The MCP server ${this.name} does not list its tools.`);
      await this.discard(client);
      await this.client();
    });
  }

  /** Starts it again if it is down. Its trouble is logged, not thrown. */
  async tend(): Promise<void> {
    const due = this.#link && performance.now() - this.#listedAt > RELIST_MS;
    if (due) this.#listedAt = performance.now();
    await (due ? this.relist() : this.client()).catch(() => {});
  }

  /** Gives up a connection that no longer works, unless another has taken its place. */
  async discard(client: Client): Promise<void> {
    const link = this.#link;
    if ((await link?.client.catch(() => undefined)) === client && this.#link === link) this.#drop();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#drop();
    await this.#ended;
  }

  get #mayAsk(): boolean {
    return this.around.core.rulebook.someAgentMayCall(ASK_TOOL);
  }

  #open(): Link {
    const ending = new AbortController();
    this.#listedAt = performance.now();
    return { secret: this.login.secret, mayAsk: this.#mayAsk, ending, client: this.#start(ending.signal) };
  }

  async #start(signal: AbortSignal): Promise<Client> {
    const { core, folder } = this.around;
    const { name, server } = this;
    let client: Client | undefined;
    try {
      // Two of one program may not be able to share its files or port.
      await this.#ended;
      signal.throwIfAborted();
      const onToolsChanged = () => void this.relist().catch(() => {});
      const { config } = core.rulebook;
      const secret = () => this.login.secret;
      const target: Target = {
        server,
        config,
        env: core.env,
        network: core.network,
        folder,
        secret,
        signal,
        onToolsChanged,
        onBehalfOf: (sentWith, ask) => this.#underWay.onBehalfOf(sentWith, ask),
        onElicit: this.#mayAsk
          ? (params, givenUp) => elicit(core, this.#underWay.askers(), params, givenUp)
          : undefined,
      };
      client = await this.login.authorizedSparingly(() => connect(target));
      await this.#learn(client);
    } catch (error) {
      await client?.close();
      if (!signal.aborted) this.#lose(error);
      throw this.#unavailable();
    }
    const startedAt = performance.now();
    client.onclose = () => {
      if (performance.now() - startedAt > LONGEST_DELAY_MS) this.#failures = 0;
      if (!signal.aborted) this.#lose('it exited');
    };
    this.#trouble = undefined;
    core.log.info({ server: name }, 'An MCP server is connected');
    return client;
  }

  /** One at a time, so that an older list never replaces a newer one. */
  #learn(client: Client): Promise<void> {
    const { core } = this.around;
    return this.#listings.add(async () => {
      const { tools, unusable } = await this.login.authorizedSparingly(() =>
        readDefinitions(client, this.name),
      );
      for (const reason of unusable.filter((one) => !this.#unusable.includes(one)))
        core.log.warn({ server: this.name, reason }, 'A tool of an MCP server is left out');
      this.#unusable = unusable;
      await learnTools(core, this.name, scrubbed(core, tools));
    });
  }

  /** The first restart comes at once, and each further one later. */
  #lose(cause: unknown): void {
    this.#link = undefined;
    const delay = Math.min(FIRST_DELAY_MS * (2 ** this.#failures++ - 1), LONGEST_DELAY_MS);
    this.#retryAt = performance.now() + delay;
    this.#complain(cause);
  }

  #complain(cause: unknown): void {
    const reason = typeof cause === 'string' ? cause : describeFailure(cause);
    if (reason !== this.#trouble?.reason)
      this.around.core.log.warn(
        { server: this.name, reason },
        'An MCP server is down; signoff check says more',
      );
    this.#trouble = {
      reason,
      loginExpired: cause instanceof LoginExpired || cause instanceof UnauthorizedError,
    };
  }

  #drop(): void {
    const link = this.#link;
    if (!link) return;
    this.#link = undefined;
    link.ending.abort();
    this.#ended = link.client.then((client) => client.close()).catch(() => {});
  }

  #unavailable(): Problem {
    return new Problem(
      'unavailable',
      `The MCP server ${this.name} is down: ${this.#trouble?.reason ?? 'it is being restarted'}.`,
    );
  }
}
