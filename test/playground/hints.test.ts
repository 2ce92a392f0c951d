import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startPlayground } from '../../src/playground/index.ts';
import { SCRIPTS } from '../../src/playground/sample/scenes.ts';
import { CHROMIUM, launch } from './browser.ts';
import { onPhone } from './phone.ts';

const NOTE = 'Checked with the bank';

/** What each scene must show, in this order, to whoever follows its hint: first of all, on the way, and in the agent's log. */
const SIGHTS = {
  refund: [/charged twice.*Budget:\s+\d+ of 20000/s, /Completed: refunds.create/, /runs with "INV-\d+", 120/],
  quorum: [/yearly plan/, /Note from ana, with Approve:?\s+Checked/, new RegExp(`completed.*${NOTE}`, 's')],
  edit: [/unchanged lines.*-\s+for n in range\(3\)/s, /from ledger import record/, /file.edit: completed/],
  secret: [/curl -u deploy:‹secret›/, /sample-Pa55word/, /shell.run: completed/],
  session: [/In session t-\w+: Claude Code/, /Completed: shell.run/, /ends its session/],
  destructive: [/drafts \(3 rows\)/, /Denied: invoices.delete_drafts/, /delete_drafts: .*denied/i],
  guest: [/held back/, /not an approver.*PDF document, 48,009 bytes/s, /email.send: completed/],
  task: [
    /Working: task/,
    /Paused task.*Resumed task.*Cancel all the work of collector\?/s,
    /stops work.*paused/,
  ],
  talk: [
    /Which customer sent it/,
    /has received it.*Completed: task|Completed: task.*has received it/s,
    /write_off: .*ana did it/,
  ],
  schedule: [/run signoff.schedule/, /Disabled the schedule s-/, /signoff.schedule: completed/],
  burst: [/more calls waiting/, /You approved \d+ calls.*You denied \d+ calls/s, /email.send: .*denied/i],
  unknown: [/4 more writes of unknown outcome/, /6 writes are in doubt.*How do you know/s, /did not answer/],
  privacy: [/at the hospital/, /Completed: travel.book/, /travel.book: completed/],
  check: [/Check this installation/, /Does each value read/, /ok: A card that you look at/],
  connect: [
    /cys-laptop.*someone else sent you/s,
    /For:\s+@?cy.*git push origin cy/s,
    /pair@cy.*shell.run: completed/s,
  ],
  calendar: [/customer@example.org/, /Verified: calendar.create/, /calendar.create: verified/],
};

describe.skipIf(!CHROMIUM).each(['Slack', 'Teams'])('on a phone with %s', (app) => {
  let browser;
  let playground;
  let you;
  beforeAll(async () => {
    [browser, playground] = await Promise.all([launch(), startPlayground({ port: 0 })]);
    you = await onPhone(browser, playground.url, app);
  });
  afterAll(() => Promise.all([browser?.close(), playground?.stop()]));

  // The check takes its samples away minutes later, and the burst spends the simulators' rate limits.
  const last = ['check', 'burst'];
  const scenes = SCRIPTS.toSorted((one, other) => last.indexOf(one.id) - last.indexOf(other.id));

  test.each(scenes)('the hint of “$title” can be followed', async ({ id, title, hint }) => {
    const { page, pane, dialog, play, press, tap, logged } = you;
    const [first, onTheWay, inTheLog] = SIGHTS[id];
    const onScreen = () => pane.innerText();
    let seen = '';
    const soFar = async () => (seen += await onScreen());
    if (id !== SCRIPTS[0].id) await play(title);
    await expect.poll(onScreen).toMatch(first);

    let named = pane;
    for (const [, button, command, person, card] of hint.matchAll(/\[(.+?)]|\{(.+?)}|<(.+?)>|“(.+?)”/g)) {
      if (card) named = pane.getByRole('article').filter({ hasText: card });
      else if (command) await tap(you.button(page.locator('#hint'), command));
      else if (person) await become(person);
      else {
        const name = new RegExp(`^${button}(?! all| the)\\b`);
        await (await you.newest(name, named)).waitFor();
        const note = dialog.getByLabel('Note for');
        if (hint.includes('write a note') && (await note.count()) > 0) await note.fill(NOTE);
        if (button === 'Send') await dialog.getByRole('textbox').fill(NOTE);
        await soFar();
        await press(name, named);
        await soFar();
        named = pane;
      }
    }
    await expect.poll(soFar).toMatch(onTheWay);
    await logged(inTheLog);
    expect(you.troubles).toEqual([]);

    async function become(person) {
      await you.button(page.locator('#hint'), person).click();
      await pane.getByText(`as ${person}`).waitFor({ state: 'attached' });
    }
  });
});
