import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { sql } from 'drizzle-orm';
import { pino } from 'pino';
import type postgres from 'postgres';
import { startSlackSimulator } from '../src/playground/slack/index.ts';
import { openDatabase, rowsOf } from '../src/store/database/index.ts';
import { Agent } from './agent.ts';
import { Cards } from './cards.ts';
import { type Contender, cliOf, commandOf, startServer } from './contenders.ts';
import type { Options } from './options.ts';
import { AGENTS, type AgentSpec, APPROVER, CONFIG } from './workload.ts';

export type DatabaseKind = 'postgres' | 'embedded';
export type Database = { DATABASE_URL?: string; SIGNOFF_DATA_DIR?: string };
export type Query = (text: string) => Promise<Record<string, number>[]>;

/** A running server, and all that talks to it. */
export type Stage = Awaited<ReturnType<Rig['stage']>>;

export const memberId = (index: number) => `U0MEMBER${index}`;

let databases = 0;

/** Starts what a scenario needs, and takes it all down afterwards. */
export class Rig {
  readonly cli: string;
  /** How long a load under the platforms' rate limits lasts. */
  readonly minutes: number;
  readonly #undo: (() => unknown)[] = [];
  readonly #logs: (() => string)[] = [];

  constructor(
    private readonly contender: Contender,
    private readonly cluster: { url: string; sql: postgres.Sql },
    private readonly options: Options,
  ) {
    this.cli = cliOf(options.build);
    this.minutes = options.minutes;
  }

  /** A stated size, or less of it in a quick run. */
  sized(size: number): number {
    return size * this.options.scale;
  }

  defer(undo: () => unknown): void {
    this.#undo.push(undo);
  }

  folder(): string {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-bench-'));
    this.defer(() => fs.rmSync(folder, { recursive: true }));
    return folder;
  }

  async database(kind: DatabaseKind = 'postgres'): Promise<Database> {
    if (kind === 'embedded') return { SIGNOFF_DATA_DIR: this.folder() };
    const { sql, url } = this.cluster;
    const name = `bench_${++databases}`;
    await sql`create database ${sql(name)}`;
    this.defer(() => sql`drop database ${sql(name)} with (force)`);
    // Nobody pays for writing out what the one before left behind.
    await sql`checkpoint`;
    return { DATABASE_URL: new URL(name, url).href };
  }

  /** Raw SQL. The embedded database must have no server running. */
  async inside<Result>(database: Database, work: (query: Query) => Promise<Result>): Promise<Result> {
    const opened = await openDatabase({
      url: database.DATABASE_URL && `${database.DATABASE_URL}?query_timeout=900`,
      dataDir: database.SIGNOFF_DATA_DIR ?? '',
      log: pino({ level: 'silent' }),
    });
    return work((text) => rowsOf(opened.db, sql.raw(text))).finally(() => opened.close());
  }

  async server(
    env: Record<string, string>,
    config: object = CONFIG,
    command = commandOf(this.contender, this.options),
  ) {
    const server = await startServer(command, this.folder(), env, config);
    this.defer(server.stop);
    this.#logs.push(server.lastWords);
    return { ...server, startMs: await server.ready() };
  }

  agent(url: string, spec: AgentSpec): Agent {
    const agent = new Agent(url, spec);
    this.defer(() => agent.close());
    return agent;
  }

  /** A server with a Slack of its own, by default on an empty database. `members` are in every channel. */
  async stage(
    given: {
      config?: object;
      database?: Database;
      env?: object;
      members?: number;
      groups?: Record<string, string[]>;
      limited?: boolean;
    } = {},
  ) {
    const others = Array.from({ length: (given.members ?? 1) - 1 }, (_, index) => ({
      id: memberId(index),
    }));
    const slack = await startSlackSimulator({
      users: [{ id: APPROVER }, ...others],
      channels: AGENTS.map(({ channel }) => ({ id: channel })),
      groups: given.groups,
      rateLimits: given.limited,
      log: given.limited ?? false,
    });
    this.defer(() => slack.close());
    const database = given.database ?? (await this.database());
    const server = await this.server({ ...database, ...slack.env('http'), ...given.env }, given.config);
    slack.sendTo(`${server.url}/slack/events`);
    const agents = AGENTS.map((spec) => this.agent(server.url, spec));
    return { server, database, slack, agents, cards: new Cards(slack) };
  }

  lastWords(): string {
    return this.#logs.map((read) => `The end of a server's log:\n${read()}`).join('\n');
  }

  async close(): Promise<void> {
    for (const undo of this.#undo.reverse()) await undo();
  }
}
