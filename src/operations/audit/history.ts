import { LRUCache } from 'lru-cache';
import { isUnder } from '../../config/agent-names.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import { suggestion } from '../../config/suggest.ts';
import type { Call } from '../../rules/calls/call.ts';
import { type HistoryPage, isPrivate, pastCall, pastTask, privateCall } from '../../rules/policy/past.ts';
import type { Task } from '../../rules/tasks/task.ts';
import type { Db } from '../../store/database/index.ts';
import { BEFORE_ALL_EVENTS } from '../../store/events.ts';
import { callIn, earlierIntents, type PastFilter, type PastRow, pastCalls } from '../../store/past-calls.ts';
import { configAt, everyAgent } from '../../store/records.ts';
import { lastEventSeq, placeBefore } from '../../store/seals.ts';
import { readSchema } from '../../store/setup.ts';
import { tasksOf } from '../../store/tasks.ts';
import type { HistoryQuery } from '../../wire/audit.ts';
import { Problem } from '../../wire/problems.ts';
import type { Core } from '../core/core.ts';
import { giveWay } from '../shares/pacer.ts';
import { periodOf } from './export.ts';

/** About a millisecond's work, after which live calls have the event loop again. */
const CALLS_IN_A_TURN = 50;

/**
 * The stored calls, a page at a time and without any private text. It takes no lock and writes nothing. A filter
 * that names nothing is refused before the first page.
 */
export async function historyOf(core: Core, query: HistoryQuery): Promise<AsyncGenerator<HistoryPage>> {
  const { db } = core.store;
  const { from, until } = periodOf(query);
  const agents = query.agent === undefined ? undefined : await agentsCalled(db, query.agent);
  const filter = { from, until, agents, refused: query.only === 'refused' };
  const after = from === undefined ? BEFORE_ALL_EVENTS : await placeBefore(db, from);
  return new Pages(db, core.rulebook, core.store.now()).of(after, await lastEventSeq(db), filter);
}

/** An entry in the config stands for each person's own agent too. */
async function agentsCalled(db: Db, name: string): Promise<string[]> {
  const all = await everyAgent(db);
  const agents = all.filter((agent) => isUnder(agent, name));
  if (agents.length > 0) return agents;
  throw new Problem('not_found', `There has never been such an agent${suggestion(name, all)}`);
}

class Pages {
  /** The versions of the config and the digests of the schemas that an earlier page had. */
  readonly #sent = new Set<number | string>();
  readonly #intents = new LRUCache<string, Awaited<ReturnType<typeof earlierIntents>>>({ max: 100 });

  constructor(
    readonly db: Db,
    readonly rulebook: Rulebook,
    readonly now: number,
  ) {}

  async *of(after: number, last: number, filter: PastFilter): AsyncGenerator<HistoryPage> {
    const first = this.#empty();
    await this.#addConfig(first, this.rulebook.version);
    first.notDestructive = this.rulebook.tools
      .all()
      .filter(({ server, annotations }) => server && annotations?.destructiveHint !== true)
      .map(({ name }) => name);
    yield first;
    const read = (cursor: number) => {
      const reading = cursor < last ? pastCalls(this.db, cursor, last, filter) : undefined;
      // A reader that has gone never asks how it ended.
      reading?.catch(() => {});
      return reading;
    };
    for (let reading = read(after); reading; ) {
      const { rows, next } = await reading;
      // The database works on the next page while this one is sent.
      reading = read(next);
      yield* this.#pagesOf(rows);
    }
  }

  async *#pagesOf(rows: PastRow[]): AsyncGenerator<HistoryPage> {
    const tasks = await tasksOf(this.db, rows);
    let page = this.#empty();
    for (const row of rows) {
      const call = await callIn(this.db, row);
      if (call) await this.#add(page, call, row.seq, tasks.get(call.task));
      if (row.document !== null && page.calls.length < CALLS_IN_A_TURN) continue;
      yield page;
      page = this.#empty();
      await giveWay();
    }
    if (page.calls.length > 0) yield page;
  }

  async #add(page: HistoryPage, call: Call, seq: number, task: Task | undefined): Promise<void> {
    const intent = task && (task.intent.version === 1 ? task.intent : await this.#intentAt(task, seq));
    if (isPrivate(call, task) || intent?.label.level === 'private') {
      page.calls.push(privateCall(call));
      return;
    }
    const key = intent && `${call.task}/${intent.version}`;
    if (key) page.tasks[key] ??= pastTask(task, intent);
    const past = pastCall(call, key);
    page.calls.push(past);
    if (!this.#sent.has(past.version)) await this.#addConfig(page, past.version);
    if (past.schema === undefined || this.#sent.has(past.schema)) return;
    this.#sent.add(past.schema);
    page.schemas[past.schema] = (await readSchema(this.db, past.schema)) ?? {};
  }

  async #intentAt({ ref, intent }: Task, seq: number): Promise<Task['intent']> {
    const key = `${ref}/${intent.version}`;
    const earlier = this.#intents.get(key) ?? (await earlierIntents(this.db, ref));
    this.#intents.set(key, earlier);
    return earlier.find(({ until }) => seq < until)?.intent ?? intent;
  }

  async #addConfig(page: HistoryPage, version: number): Promise<void> {
    this.#sent.add(version);
    const stored = await configAt(this.db, version);
    if (stored) page.configs[version] = stored.config;
  }

  #empty(): HistoryPage {
    return { calls: [], tasks: {}, configs: {}, schemas: {}, active: this.rulebook.version, now: this.now };
  }
}
