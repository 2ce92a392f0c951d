import { expect, test } from 'vitest';
import { PLATFORMS, startWorld } from '../support/world.ts';
import { daily } from '../triggers/support.ts';
import { inputsOf, refund } from './support.ts';

/** What a person types before pressing a form's button, where the form has that input. */
const TYPED = {
  amount: '130',
  'How do you know?': 'Receipt 7',
  'What is true?': 'Works from Porto',
  Outcome: 'Close the quarter',
};
const CHOSEN = { 'What did you find?': 'yes', 'Who may hear it?': 'workspace' };
const ROWS_TRIED = 3;
/** With its title, these buttons tell one kind of dialog from another. */
const TELLING = /^(Approve|Preview|Review all|Back to the first|Forget|Details)/;

/** Each opens a dialog. */
const ENTRIES = [
  ['approvals', 'Open my approvals'],
  ['memory', 'Open my memories'],
  ['agent-status', 'See mine privately'],
];

/** Work of every kind for ana, in place of whatever is left of the last. */
async function setStage(world, take) {
  const { admin, biller, chat } = world;
  const ana = chat.as('ana');
  for (const command of ['restore', 'resume', 'cancel'])
    await admin.post('/admin/commands', { command, target: 'biller' });
  await admin.post('/admin/commands', { command: 'schedule-enable', target: 'daily' });
  for (const table of ['grants', 'memories']) await world.sql(`delete from ${table}`);

  const submit = (name, more) => biller.submit({ args: { ...refund(`${name}-${take}`).args, ...more } });
  for (const name of ['GRANTED-A', 'GRANTED-B']) {
    await submit(name);
    let screen = await ana.type('@ana', 'approvals');
    for (const label of ['Review', 'Allow more like it', 'Preview', 'Approve and allow'])
      screen = await ana.press(screen, label);
  }
  await submit('SHORT');
  await submit('LONG', { memo: 'word '.repeat(4_000) });
  await biller.submit({ tool: 'invoices.delete', args: { amount: 1, take } });
  for (let index = 0; index < 9; index++) await submit(`INV-${index}`);
  await biller.startTask();
  for (const text of ['Works from Lisbon', 'Takes Fridays off'])
    await biller.post('/v1/memories', { text, owner: 'ana' });
  if ((await world.sql("select ref from calls where state = 'unknown'")).length === 0) {
    const doubt = await biller.submit({ ...refund(`DOUBT-${take}`, 5), claim_id: 'attempt-1' });
    await biller.report(doubt, 'unknown');
  }
}

test.each(PLATFORMS)(
  'on %s, a second tap decides nothing, after any button of any dialog',
  async (on) => {
    const config = {
      agents: { biller: { context: 'per_task' }, helper: undefined },
      schedules: { daily: daily() },
    };
    const world = await startWorld({ on, config });
    const ana = world.chat.as('ana');

    const mark = async () => (await world.sql('select max(seq)::int as seq from events'))[0].seq;
    const decidedSince = async (seq) =>
      (
        await world.sql(`select distinct concat_ws(' ', type, call, task, data) as what from events
          where seq > ${seq} and actor = 'ana' and type not in ('call.reviewed', 'call.refused') order by 1`)
      ).map(({ what }) => what);

    function tap(screen, index, inputs) {
      const label = screen.buttons[index];
      const nth = screen.buttons.slice(0, index).filter((other) => other === label).length;
      return ana.press(screen, label, { nth, inputs });
    }
    const filledIn = (screen) =>
      Object.fromEntries(
        Object.entries({ ...TYPED, ...CHOSEN }).filter(([label]) => label in inputsOf(screen)),
      );
    const isSubmit = (screen, index) => screen.raw.buttons?.[index]?.submits === true;

    /** Where the finger now is: Slack's submit button stands apart, and any other has its position. */
    function underFinger(before, index, after) {
      const spot = isSubmit(before, index) ? after.buttons.length - 1 : index;
      return after.buttons[spot] && isSubmit(after, spot) === isSubmit(before, index) ? spot : undefined;
    }

    async function follow([[command, opener], ...indexes]) {
      let screen = await ana.type('billing', command);
      if (screen.buttons.includes(opener)) screen = await ana.press(screen, opener);
      for (const index of indexes) screen = await tap(screen, index, filledIn(screen));
      return screen;
    }

    const plain = (label) => label.replace(/t-\w+|\d+/g, 'N');
    // Slack titles a dialog "Signoff" when the real title is long, and that comes next.
    const titleOf = ({ text }) =>
      text
        .replace(/^Signoff\n/, '')
        .split('\n')[0]
        .replace(/t-\w+/, '');
    const kindOf = (screen) =>
      `${titleOf(screen)} ${[...new Set(screen.buttons.filter((label) => TELLING.test(label)).map(plain))].sort()}`;
    const met = new Set();
    const deciding = new Set();
    const slips = [];
    const paths = ENTRIES.map((entry) => [entry]);
    let takes = 0;
    let stagedAt;
    async function reach(path) {
      if (stagedAt === undefined || (await decidedSince(stagedAt)).length > 0) {
        await setStage(world, takes++);
        stagedAt = await mark();
      }
      return follow(path);
    }

    for (const path of paths) {
      const { buttons } = await reach(path);
      for (const [index, label] of buttons.entries()) {
        const row = buttons.slice(0, index).filter((other) => other === label).length;
        if (row >= (path.length > 2 ? 1 : ROWS_TRIED)) continue;
        const screen = await reach(path);
        const start = await mark();
        const next = await tap(screen, index, filledIn(screen));
        const decided = await decidedSince(start);
        if (decided.length > 0) deciding.add(plain(label));

        const spot = underFinger(screen, index, next);
        if (spot !== undefined) await tap(next, spot);
        await tap(screen, index, filledIn(screen));
        if (String(await decidedSince(start)) !== String(decided))
          slips.push(`${kindOf(screen)} → ${label}, then ${next.buttons[spot]}`);

        if (next.buttons.length > 0 && !met.has(kindOf(next))) paths.push([...path, index]);
        met.add(kindOf(next));
      }
    }

    expect(slips).toEqual([]);
    expect([...deciding]).toEqual(
      expect.arrayContaining([
        ...['Approve', 'Deny', 'Save and review', 'Approve and allow', 'Approve these', 'Deny N calls'],
        ...['Revoke', 'Forget', 'Confirm', 'Save', 'Record', 'Yes, cancel all', 'Pause biller'],
      ]),
    );
  },
  600_000,
);

test.each(PLATFORMS)('on %s, a task’s card puts neither Pause nor Resume where the other was', async (on) => {
  const { biller, chat } = await startWorld({ on });
  await biller.startTask({ notify: 'all' });
  for (const [label, next] of [
    ['Pause', 'Resume'],
    ['Resume', 'Pause'],
  ]) {
    const card = await chat.card('billing', new RegExp(`^\\w+: task .*\\[${label}]`, 's'));
    await chat.as('ana').click(card, label);
    const redrawn = await chat.card('billing', new RegExp(`^\\w+: task .*\\[${next}]`, 's'));
    expect(redrawn.buttons[card.buttons.indexOf(label)]).toBe('Timeline');
  }
});
