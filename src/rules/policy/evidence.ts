import type { Tool } from '../../config/catalog.ts';
import type { Rule } from '../../config/rulebook.ts';
import type { Task } from '../tasks/task.ts';
import { entry } from './figures.ts';
import { hadToAsk } from './past.ts';
import type { PastJudge, ReadableCall } from './past-judge.ts';

/** Agents choose the names of tools and arguments, and their values, so only so many of each are followed. */
const MOST = { kinds: 500, arguments: 30, texts: 200, denials: 50_000 };
const PLAIN_NAME = /^[A-Za-z_]\w{0,63}$/;
const LONGEST_TEXT = 80;

/** With a rule that lets one of these through, anything could be done. */
const OPEN_ENDED = /^(command|cmd|script|code|sql|statement|patch)$/i;

export interface Count {
  cards: number;
  approved: number;
}

/** The cards of one agent for one tool that one of today's rules, or none, would ask about again. */
export interface Kind extends Count {
  agent: string;
  toolName: string;
  tool: Tool;
  rule: Rule | undefined;
  /** The earlier rules for this agent and tool. */
  earlier: Rule[];
  isOpenEnded: boolean;
  /** By argument, and then by its value. */
  numbers: Map<string, { approved: number[]; others: number[] }>;
  texts: Map<string, Map<string, Count>>;
}

interface Denied {
  call: ReadableCall;
  task: Task | undefined;
  /** The key of today's rule that would ask about it. */
  askedBy: string | undefined;
}

/** The denials of one agent's calls to one tool. */
interface Denials {
  count: number;
  /** Those that today's rules would ask about, and so a new rule could let through. */
  asked: Denied[];
}

const pairOf = (agent: string, tool: string) => `${agent} ${tool}`;

/** What people have approved and denied, sorted by what the active config would do with it. */
export class Evidence {
  readonly kinds = new Map<string, Kind>();
  readonly #denials = new Map<string, Denials>();
  #kept = 0;

  constructor(readonly judge: PastJudge) {}

  addCard(call: ReadableCall, task: Task | undefined): void {
    // A coding session has grants of its own, which end with it.
    if (hadToAsk(call) || call.action === 'destructive' || task?.origin === 'session') return;
    const { decision, tool, rule, ask, passed } = this.judge.verdictOn(call, task);
    if (decision !== 'ask' || ask?.quorum !== 1 || !tool || tool.action === 'destructive' || tool.alwaysAsks)
      return;
    const { agent, tool: toolName, args } = call;
    // A name is written into the proposal, where a star would stand for other tools.
    if (!/^[\w.:/@-]+$/.test(toolName)) return;
    const key = `${pairOf(agent, toolName)} ${rule?.number}`;
    if (!this.kinds.has(key) && this.kinds.size >= MOST.kinds) return;
    const kind = entry(this.kinds, key, () => ({
      ...{ agent, toolName, tool, rule, cards: 0, approved: 0, isOpenEnded: false },
      earlier: passed.map((one) => one.rule),
      numbers: new Map(),
      texts: new Map(),
    }));
    entry(this.#denials, pairOf(agent, toolName), () => ({ count: 0, asked: [] }));
    const approved = call.card?.answer === 'approved';
    count(kind, approved);
    for (const [name, value] of Object.entries(args)) note(kind, name, value, approved);
  }

  /** After all cards. It is judged as if nothing else had made it ask. */
  addDenial(denied: ReadableCall, task: Task | undefined): void {
    const denials = this.#denials.get(pairOf(denied.agent, denied.tool));
    if (!denials) return;
    denials.count++;
    const call = { ...denied, stopping: undefined, twin: undefined, edit: undefined };
    const { decision, rule } = this.judge.verdictOn(call, task);
    if (decision !== 'ask') return;
    if (++this.#kept <= MOST.denials) denials.asked.push({ call, task, askedBy: rule?.key });
    else this.#denials.delete(pairOf(call.agent, call.tool));
  }

  /** Undefined if there were too many to check. */
  denialsOf({ agent, toolName }: Kind): Denials | undefined {
    return this.#denials.get(pairOf(agent, toolName));
  }
}

function count(counted: Count, approved: boolean): void {
  counted.cards++;
  if (approved) counted.approved++;
}

function note(kind: Kind, name: string, value: unknown, approved: boolean): void {
  if (OPEN_ENDED.test(name)) kind.isOpenEnded = true;
  const { numbers, texts } = kind;
  const hasRoom = numbers.has(name) || texts.has(name) || numbers.size + texts.size < MOST.arguments;
  if (!PLAIN_NAME.test(name) || !hasRoom) return;
  if (typeof value === 'number') {
    const seen = entry(numbers, name, () => ({ approved: [], others: [] }));
    (approved ? seen.approved : seen.others).push(value);
  } else if (typeof value === 'string' && value.length <= LONGEST_TEXT) {
    const seen = entry(texts, name, () => new Map<string, Count>());
    if (seen.has(value) || seen.size < MOST.texts)
      count(
        entry(seen, value, () => ({ cards: 0, approved: 0 })),
        approved,
      );
  }
}
