import { idOfRule, keyOfRule } from '../../config/rulebook.ts';
import type { Config } from '../../config/schema/index.ts';
import type { RuleSettings } from '../../config/schema/rules.ts';
import { ANSWERS, type Answer, hadToAsk, type PastCall } from './past.ts';

export const DAY_MS = 86_400_000;
const MOST_UNKNOWN_LISTED = 10;

/** Some cards, by what became of them. */
export class Cards {
  total = 0;
  readonly answers = Object.fromEntries(ANSWERS.map((answer) => [answer, 0])) as Record<Answer, number>;

  add(answer: Answer, count = 1): void {
    this.total += count;
    this.answers[answer] += count;
  }
}

/** How long people took, to the second. */
export class Waits {
  count = 0;
  readonly #bySeconds = new Map<number, number>();

  add(milliseconds: number): void {
    const seconds = Math.floor(milliseconds / 1_000);
    this.count++;
    this.#bySeconds.set(seconds, (this.#bySeconds.get(seconds) ?? 0) + 1);
  }

  /** By nearest rank, in milliseconds. */
  percentile(rank: number): number | undefined {
    let left = Math.ceil((this.count * rank) / 100);
    for (const [seconds, count] of [...this.#bySeconds].sort(([one], [other]) => one - other)) {
      left -= count;
      if (left <= 0) return seconds * 1_000;
    }
    return undefined;
  }

  between(fromSeconds: number, untilSeconds: number): number {
    let found = 0;
    for (const [seconds, count] of this.#bySeconds)
      if (seconds >= fromSeconds && seconds < untilSeconds) found += count;
    return found;
  }
}

export interface RuleFigures {
  name: string;
  /** Its tools and its condition. */
  covers: string;
  cards: Cards;
  waits: Waits;
}

/** What the calls of a period add up to. Give it no private call. */
export class Figures {
  calls = 0;
  firstAt: number | undefined;
  readonly cards = new Cards();
  readonly waits = new Waits();
  /** By the UTC day's number since 1970. */
  readonly days = new Map<number, Cards>();
  readonly agents = new Map<string, { calls: number; cards: Cards }>();
  readonly rules = new Map<string, RuleFigures>();
  readonly unknown = { open: 0, settled: 0, oldest: [] as Pick<PastCall, 'ref' | 'at' | 'agent' | 'tool'>[] };
  readonly #rulesOf = new Map<number, Pick<RuleFigures, 'name' | 'covers'>[]>();

  constructor(readonly active: Config) {}

  /** A rule's cards add up under the name that it has today, wherever it stood and whatever it was called. */
  learn(version: number, { rules }: Config): void {
    const keys = this.active.rules.map(keyOfRule);
    const named = rules.map((rule, index) => {
      const sameName = this.active.rules.findIndex(({ name }) => name !== undefined && name === rule.name);
      const place = sameName >= 0 ? sameName : keys.indexOf(keyOfRule(rule));
      const today = this.active.rules[place];
      if (today) return { name: `Rule ${idOfRule(today, place)}`, covers: coverOf(today) };
      return { name: `Former rule ${idOfRule(rule, index)}`, covers: coverOf(rule) };
    });
    this.#rulesOf.set(version, named);
  }

  add(call: PastCall): void {
    const { ref, at, agent, tool, card, doubt } = call;
    this.calls++;
    this.firstAt = Math.min(at, this.firstAt ?? at);
    const ofAgent = entry(this.agents, agent, () => ({ calls: 0, cards: new Cards() }));
    ofAgent.calls++;
    if (doubt) this.unknown[doubt]++;
    if (doubt === 'open' && this.unknown.oldest.length < MOST_UNKNOWN_LISTED)
      this.unknown.oldest.push({ ref, at, agent, tool });
    if (!card) return;

    const rule = this.#rulesOf.get(call.version)?.[(call.rule ?? 0) - 1] ?? withoutRule(call);
    const fresh = () => ({ ...rule, cards: new Cards(), waits: new Waits() });
    const ofRule = entry(this.rules, `${rule.name} ${rule.covers}`, fresh);
    const ofDay = entry(this.days, Math.floor(at / DAY_MS), () => new Cards());
    for (const cards of [this.cards, ofAgent.cards, ofRule.cards, ofDay]) cards.add(card.answer);
    if (card.tookMs !== undefined) for (const waits of [this.waits, ofRule.waits]) waits.add(card.tookMs);
  }
}

/** Often most cards have no rule, so they are told apart by tool. A name under a pattern is the agent's, and is left out. */
function withoutRule(call: PastCall): Pick<RuleFigures, 'name' | 'covers'> {
  if (call.mode === 'question') return { name: 'Questions', covers: 'which no rule can answer' };
  const name = `No rule for ${call.pattern ?? call.tool}`;
  if (call.action === 'destructive') return { name, covers: 'destructive, so it always asks' };
  if (hadToAsk(call)) return { name, covers: 'repeated, edited or beside a stopped task' };
  return { name, covers: call.overLimits ? 'past the limit of an allow rule' : '' };
}

const coverOf = ({ tools, when }: RuleSettings): string =>
  `${tools.join(', ')}${when ? ` when ${when}` : ''}`;

export function entry<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}
