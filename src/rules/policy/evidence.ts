import { masked } from '../../audience/mask.ts';
import { entryName } from '../../config/agent-names.ts';
import type { Tool } from '../../config/catalog.ts';
import type { Rule } from '../../config/rulebook.ts';
import { isCodingTool } from '../../policy/coding/needs.ts';
import { matchesPattern } from '../../policy/patterns.ts';
import type { Task } from '../tasks/task.ts';
import { entry } from './figures.ts';
import { hidesQuantity, holdsProgram, seemsDestructive } from './hints.ts';
import { serverOf } from './imagined.ts';
import { hadToAsk, type PastCall } from './past.ts';
import { isReadable, type JudgedCall, type PastJudge, type ReadableCall } from './past-judge.ts';

/** Agents choose the names of tools and arguments, and their values, so only so many of each are followed. */
const MOST = { kinds: 500, arguments: 30, texts: 200, denials: 50_000, deniedBytes: 20e6 };
const PLAIN_NAME = /^[A-Za-z_]\w{0,63}$/;
const LONGEST_TEXT = 80;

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
  /** As `hints.ts` finds of any of its calls. */
  holdsProgram: boolean;
  hidesQuantity: boolean;
  /** By argument, and then by its value. */
  numbers: Map<string, { approved: number[]; others: number[] }>;
  texts: Map<string, Map<string, Count>>;
}

interface Denied {
  call: JudgedCall;
  task: Task | undefined;
  /** The key of today's rule that would ask about it. */
  askedBy: string | undefined;
}

/** The denials of one agent's calls to one tool. */
export interface Denials {
  count: number;
  /** How many more have lost their arguments. */
  erased: number;
  /** Those that today's rules would ask about, and so a new rule could let through. */
  asked: Denied[];
}

const pairOf = (agent: string, tool: string) => `${agent} ${tool}`;

/** What people have approved and denied, sorted by what the active config would do with it. */
export class Evidence {
  readonly kinds = new Map<string, Kind>();
  readonly #denials = new Map<string, Denials>();
  readonly #kept = { denials: 0, bytes: 0 };

  constructor(
    readonly judge: PastJudge,
    readonly notDestructive: Set<string>,
  ) {}

  addCard(call: ReadableCall, task: Task | undefined): void {
    // A coding session has grants of its own, which end with it.
    if (task?.origin === 'session' || isCodingTool(call.tool)) return;
    if (hadToAsk(call) || call.action === 'destructive' || seemsDestructive(call.tool)) return;
    // Of a tool that its server no longer offers, the hint cannot be checked.
    if (serverOf(this.judge.config, call.tool) && !this.notDestructive.has(call.tool)) return;
    const { decision, tool, rule, ask, passed } = this.judge.verdictOn(call, task);
    if (decision !== 'ask' || ask?.quorum !== 1 || !tool || tool.action === 'destructive' || tool.alwaysAsks)
      return;
    // A limit that it does not fit stays in force, so no proposal would save this card.
    if (passed.some((one) => one.rule.limit && one.why !== 'false')) return;
    const { agent, tool: toolName, args } = call;
    // A name is written into the proposal, where a star would stand for other tools.
    const isPlain = () => /^[\w.:/@-]+$/.test(toolName) && masked(toolName) === toolName;
    const key = `${pairOf(agent, toolName)} ${rule?.number}`;
    if (!this.kinds.has(key) && (this.kinds.size >= MOST.kinds || !isPlain())) return;
    const kind = entry(this.kinds, key, () => ({
      ...{ agent, toolName, tool, rule, cards: 0, approved: 0, holdsProgram: false, hidesQuantity: false },
      earlier: passed.map((one) => one.rule),
      numbers: new Map(),
      texts: new Map(),
    }));
    entry(this.#denials, pairOf(agent, toolName), () => ({ count: 0, erased: 0, asked: [] }));
    const approved = call.card?.answer === 'approved';
    count(kind, approved);
    kind.holdsProgram ||= holdsProgram(args, tool.action === 'read');
    kind.hidesQuantity ||= hidesQuantity(args);
    for (const [name, value] of Object.entries(args)) note(kind, name, value, approved);
  }

  /** After all cards. It is judged as if nothing else had made it ask. */
  addDenial(denied: PastCall, task: Task | undefined): void {
    const pair = pairOf(denied.agent, denied.tool);
    const denials = this.#denials.get(pair);
    if (!denials) return;
    if (!isReadable(denied)) {
      if (denied.card) denials.erased++;
      return;
    }
    denials.count++;
    const { agent, at, tool, args, schema, environment } = denied;
    const call = { agent, at, tool, args, schema, environment, fingerprint: '' };
    const { decision, rule } = this.judge.verdictOn(call, task);
    if (decision !== 'ask') return;
    denials.asked.push({ call, task, askedBy: rule?.key });
    this.#kept.bytes += JSON.stringify(args).length;
    if (++this.#kept.denials > MOST.denials || this.#kept.bytes > MOST.deniedBytes)
      this.#denials.delete(pair);
  }

  /** A rule for the agent would cover its private work too, where a bound must not be drawn from what was denied. */
  addPrivateDenial(agent: string, entry: string): void {
    for (const kind of this.kinds.values())
      if (kind.agent === entryName(agent) && matchesPattern(entry, kind.toolName))
        this.#denials.delete(pairOf(kind.agent, kind.toolName));
  }

  /** Undefined if some cannot be checked, because they are private or too many. */
  denialsOf({ agent, toolName }: Kind): Denials | undefined {
    return this.#denials.get(pairOf(agent, toolName));
  }
}

function count(counted: Count, approved: boolean): void {
  counted.cards++;
  if (approved) counted.approved++;
}

function note(kind: Kind, name: string, value: unknown, approved: boolean): void {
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
