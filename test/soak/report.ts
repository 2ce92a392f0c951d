import { judgeCards } from './check-cards.ts';

const MOST_SHOWN = 5;
const PROMISES = {
  lost: 'Nothing confirmed was lost',
  twice: 'No call ran twice',
  unapproved: 'No call ran unapproved',
  stopped: 'No call ran after a control’s reply',
  leaked: 'Nothing private leaked',
  untrue: 'Every card ended true',
  crowded: 'Only the agent that misbehaved was turned away',
  replayed: 'A replay under the same config changed nothing',
  crashed: 'No 500, and no replica ended by itself',
};

function tally(items, nameOf) {
  const counts = new Map();
  for (const name of items.map(nameOf).sort()) counts.set(name, (counts.get(name) ?? 0) + 1);
  return `${items.length}${[...counts].map(([name, count]) => `\n  ${String(count).padStart(7)} ${name}`).join('')}`;
}

export function reportOf(history, violations) {
  const { calls, tasks, effects, presses, controls, writings, disclosures, cards, faults } = history;
  const stored = (items) => Object.values(items).flatMap(({ final }) => final ?? []);
  const orphans = [...judgeCards(history).orphans, ...cards.filter(({ seen }) => seen)];
  const lines = [
    `Calls: ${tally(stored(calls), ({ state }) => state)}`,
    `Tasks: ${tally(stored(tasks), ({ state }) => state)}`,
    `Effects: ${tally(effects, ({ claimSentAt }) => (claimSentAt ? 'by agents' : 'by Signoff'))}`,
    `Votes pressed: ${presses.length}`,
    `Controls with a receipt: ${tally(
      controls.filter(({ repliedAt }) => repliedAt),
      ({ verb }) => verb,
    )}`,
    `Memories and messages: ${writings.length}`,
    `Markers traced: ${disclosures.length}`,
    `Messages in chat: ${tally(cards, ({ platform }) => platform)}`,
    `Orphan messages: ${tally(orphans, ({ platform, seen }) => `${platform}, ${seen ? 'then looked at' : 'never looked at'}`)}`,
    `Answers of 429: ${history.refusals.length}`,
    `Calls replayed: ${history.replay.calls}, and ${history.replay.skipped} that it could not read`,
    `Faults: ${tally(faults, ({ kind }) => kind)}`,
    '',
  ];
  for (const [kind, found] of Object.entries(violations)) {
    lines.push(
      found.length === 0 ? `ok      ${PROMISES[kind]}` : `BROKEN  ${PROMISES[kind]} (${found.length})`,
    );
    lines.push(...found.slice(0, MOST_SHOWN).map((sentence) => `          ${sentence}`));
  }
  return lines.join('\n');
}
