import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { harmless } from '../../src/chat/features.ts';
import { startPlayground } from '../../src/playground/index.ts';
import { CHROMIUM, launch } from './browser.ts';
import { onPhone } from './phone.ts';

/** Runs in the page. The label and the verb of each button that a tap inside the box could hit. */
function buttonsIn({ x, y, width, height }) {
  const found = new Set();
  for (let across = 1; across < width; across += 4)
    for (let down = 1; down < height; down += 4)
      found.add(document.elementFromPoint(x + across, y + down)?.closest('.pane button[value]'));
  return [...found].filter(Boolean).map(({ textContent, value }) => [textContent, value.split(':')[0]]);
}

/** Runs in the page. A message's buttons, with heights counted from its foot. */
function buttonsAboveFoot(message) {
  const foot = message.getBoundingClientRect().bottom;
  return [...message.querySelectorAll('button[value]')].map((button) => {
    const { left, right, top, bottom } = button.getBoundingClientRect();
    const verb = button.value.split(':')[0];
    return { name: button.textContent, verb, left, right, top: top - foot, bottom: bottom - foot };
  });
}

describe.skipIf(!CHROMIUM).each(['Slack', 'Teams'])('on a phone with %s', (app) => {
  let browser;
  let playground;
  let you;
  beforeAll(async () => {
    [browser, playground] = await Promise.all([launch(), startPlayground({ port: 0 })]);
    you = await onPhone(browser, playground.url, app);
  });
  afterAll(() => Promise.all([browser?.close(), playground?.stop()]));

  /** Presses each in turn, and names every deciding button that then stands where the finger was. */
  async function slipsAfter(...labels) {
    const slips = [];
    for (const label of labels) {
      // Slack cannot align a row, so which one of a new dialog covers the card's button is a matter of the font.
      const excused = app === 'Slack' && (await you.dialog.count()) === 0 ? ['deny', 'pause'] : [];
      const { box } = await you.press(label);
      for (const [next, verb] of await you.page.evaluate(buttonsIn, box))
        if (!(verb in harmless) && !excused.includes(verb)) slips.push(`${label}, then ${next}`);
    }
    return slips;
  }

  async function ask(subject, body) {
    await fetch(`${playground.apiUrl}/v1/calls`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${playground.keys['your-agent']}`,
        'content-type': 'application/json',
      },
      body: JSON.stringify({
        call_id: subject,
        tool: 'email.send',
        args: { to: 'a@example.com', subject, body },
      }),
    });
    await you.card(app, subject).waitFor();
  }

  test('no tap through a Review lands on a decision, however tall the call and the phone are', async () => {
    await you.card(app, 'charged twice').waitFor();
    await ask('Short', 'Hello');
    const slips = [];
    for (const height of [844, 880, 916, 952, 988]) {
      await you.page.setViewportSize({ width: 390, height });
      slips.push(...(await slipsAfter('Review', 'Allow more like it', 'Preview', 'Back', 'Back', 'Edit')));
      await you.dialog.getByLabel('body').fill('Hello again, '.repeat((height - 808) / 12));
      slips.push(...(await slipsAfter('Save and review', 'Close')));
      await you.card(app, 'asks to run', 'ana edited it').waitFor();
    }
    await you.page.setViewportSize({ width: 390, height: 844 });
    await ask('Long', 'Some words. '.repeat(680));
    slips.push(...(await slipsAfter('Review', 'Next', 'Back', 'Close')));
    expect(slips).toEqual([]);
  });

  /**
   * Presses each in turn as if its message were the conversation's last, and names every deciding button that its
   * reply then has under the finger. It measures from each message's foot, since scrolling is the client's affair.
   */
  async function slipsInReplies(...steps) {
    const slips = [];
    for (const [label, title] of steps) {
      const { box, foot } = await you.press(label);
      const buttons = await you.card(app, title).evaluate(buttonsAboveFoot);
      for (const { name, verb, left, right, top, bottom } of buttons) {
        const across = left < box.x + box.width && box.x < right;
        const down = top < box.y + box.height - foot && box.y - foot < bottom;
        if (across && down && !(verb in harmless)) slips.push(`${label}, then ${name}`);
      }
    }
    return slips;
  }

  test('a reply that arrives under the finger decides nothing', async () => {
    const { play, card, type } = you;
    await play('A long task');
    await card(app, 'Working: task').waitFor();
    const slips = await slipsInReplies(
      ['Pause', 'Paused task'],
      ['Timeline', 'Queued'],
      ['Resume', 'Resumed task'],
    );
    for (const [command, ...steps] of [
      ['pause', ['Pause all', 'Paused all agents'], ['Resume', 'Resumed all agents']],
      [
        'schedule-disable',
        ['Disable morning-run', 'Disabled the schedule'],
        ['Enable morning-run', 'Enabled the schedule'],
      ],
      [
        'pause collector',
        ['Cancel its work', 'Cancel all the work of'],
        ['Yes, cancel all', 'Cancelled the work of'],
        ['Revoke its key', 'Revoke the key of'],
        ['Yes, revoke', 'Revoked the key of'],
      ],
    ]) {
      await type(command);
      slips.push(...(await slipsInReplies(...steps)));
    }
    expect(slips).toEqual([]);
  });

  test('no tap on a session’s card or in its Review lands on a grant', async () => {
    await you.play('A coding session');
    await you.card(app, 'In session').waitFor();
    const slips = await slipsAfter('More');
    slips.push(...(await slipsAfter('Allow more like it', 'Back', 'Close')));
    expect(slips).toEqual([]);
  });

  test('a page of calls stays where it is when one is denied', async () => {
    const { play, pane, dialog, card, button, tap } = you;
    await play('A burst');
    await tap(button(card(app, 'more calls waiting'), 'Review'));
    await button(dialog, 'Deny').nth(4).waitFor();
    const row = dialog.getByText(/customer\d+@/).last();
    await button(dialog, 'Deny').last().scrollIntoViewIfNeeded();
    const before = await row.boundingBox();
    expect(await slipsAfter('Deny')).toEqual([]);
    await pane.getByText('You denied 1 call').waitFor();
    expect((await row.boundingBox()).y).toBe(before.y);
    expect(await slipsAfter('Deny the rest', 'Back to the list', 'Approve these', 'Next')).toEqual([]);
  });
});
