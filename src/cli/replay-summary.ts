import { visible } from '../audience/visible.ts';
import { present } from '../chat/layout/words.ts';
import { type Decision, wasRefusedByPerson } from '../rules/policy/past.ts';
import type { Change, Replay } from '../rules/policy/replay.ts';
import { amountOf } from '../rules/policy/words.ts';
import { secondOf, toolAndArguments } from './call-line.ts';

const LONGEST_ARGUMENTS = 160;
const MOST_REFUSED_SHOWN = 20;
const MOST_SHOWN = 3;

const REFUSED = 'LET THROUGH, THOUGH A PERSON DENIED OR EDITED IT';
const WAS: Record<Decision, string> = {
  deny: 'was denied',
  handoff: 'was handed to a person',
  ask: 'was asked about',
  allow: 'was allowed',
};
const NOW: Record<Decision, string> = {
  allow: 'Let through',
  ask: 'Asked about',
  handoff: 'Handed to a person',
  deny: 'Denied',
};

const headingOf = (now: string, was: string) => `${NOW[now as Decision]}, but ${WAS[was as Decision]}`;

/** The riskiest first. */
const HEADINGS = [
  REFUSED,
  ...Object.keys(NOW).flatMap((now) => Object.keys(WAS).map((was) => headingOf(now, was))),
];

interface Group {
  count: number;
  samples: string[];
}

/** Counts a replay's changes by kind and by cause, and keeps a few of each. */
export class ReplaySummary {
  readonly #sections = new Map(HEADINGS.map((heading) => [heading, new Map<string, Group>()]));

  constructor(readonly replay: Replay) {}

  add({ call, now, verdict: { rule, tool, reason } }: Change): void {
    const isRefused = now === 'allow' && wasRefusedByPerson(call);
    const groups = this.#sections.get(isRefused ? REFUSED : headingOf(now, call.was));
    // Both are the config's words, so there are only so many.
    const cause = `${tool?.name ?? 'other tools'}: ${rule && now === 'allow' ? `rule ${rule.id} says allow` : reason}`;
    const group = groups?.get(cause) ?? { count: 0, samples: [] };
    groups?.set(cause, group);
    if (group.count++ >= (isRefused ? MOST_REFUSED_SHOWN : MOST_SHOWN)) return;
    const { card } = call;
    const answer = card?.by.length ? ` (${card.answer} by ${card.by.join(', ')})` : '';
    const what = toolAndArguments(call, this.replay.schemas, LONGEST_ARGUMENTS);
    group.samples.push(`${secondOf(call.at)}  ${call.agent}  ${what}${answer}  ${call.ref}`);
  }

  text(file: string): string {
    const { calls, skipped } = this.replay;
    const sections = [...this.#sections].filter(([, groups]) => groups.size > 0);
    const totalOf = (groups: Map<string, Group>) =>
      [...groups.values()].reduce((sum, { count }) => sum + count, 0);
    const changed = sections.reduce((sum, [, groups]) => sum + totalOf(groups), 0);
    const unread = present(
      skipped.private && `${skipped.private} private`,
      skipped.erased && `${skipped.erased} whose arguments are not kept`,
    );
    return [
      ...sections.flatMap(([heading, groups]) => [
        `${heading}: ${amountOf(totalOf(groups), 'call')}`,
        ...[...groups].sort(([, one], [, other]) => other.count - one.count).flatMap(linesOf),
        '',
      ]),
      changed === 0
        ? `${file} changes nothing for ${amountOf(calls, 'call')}.`
        : `${file} changes the decision for ${changed.toLocaleString('en')} of ${amountOf(calls, 'call')}. --json lists them all.`,
      ...present(
        unread.length > 0 &&
          `${amountOf(skipped.private + skipped.erased, 'more call')} could not be read: ${unread.join(', and ')}.`,
      ),
    ].join('\n');
  }
}

const linesOf = ([cause, { count, samples }]: [string, Group]): string[] => [
  `  ${count.toLocaleString('en')} of ${visible(cause)}`,
  ...samples.map((sample) => `    ${sample}`),
  ...present(count > samples.length && `    and ${(count - samples.length).toLocaleString('en')} more`),
];
