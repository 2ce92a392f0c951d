import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { startPlayground } from '../../src/playground/index.ts';
import { CHROMIUM, launch, NO_CHROMIUM, visit } from './browser.ts';

if (!CHROMIUM) console.warn(NO_CHROMIUM);

describe.skipIf(!CHROMIUM).each([
  ['Slack', 'Teams'],
  ['Teams', 'Slack'],
])('the playground’s %s', (here, there) => {
  let browser;
  let playground;
  let you;
  beforeAll(async () => {
    [browser, playground] = await Promise.all([launch(), startPlayground({ port: 0 })]);
  });
  afterAll(() => Promise.all([browser?.close(), playground?.stop()]));
  beforeEach(async () => {
    you = await visit(browser, playground.url);
  });
  afterEach(async () => {
    await you.page.close();
    expect(you.troubles).toEqual([]);
  });

  const ask = (call) =>
    fetch(`${playground.apiUrl}/v1/calls`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${playground.keys['your-agent']}`,
        'content-type': 'application/json',
      },
      body: JSON.stringify({ call_id: crypto.randomUUID(), ...call }),
    });

  test('takes the first card to Completed on both platforms, and refuses a colleague', async () => {
    const { app, button, card, choose, logged } = you;
    expect(await card(here, 'INV-').innerText()).toMatch(/@?ana or @?ben may answer/);
    await choose('cy');
    await button(card(here, 'INV-'), 'Approve').click();
    await app(here).getByText('not an approver').waitFor();

    await choose('ben');
    await button(card(here, 'INV-'), 'Approve').click();
    for (const name of [here, there]) await card(name, 'Completed', 'Approved by ben').waitFor();
    await logged('refunds.create: completed');
  });

  test('reviews by keyboard what the channel may not see, and gives the note to the agent', async () => {
    const { page, app, button, card, choose, play, logged } = you;
    await play('An email that');
    expect(await card(here, 'email.send', 'held back').innerText()).not.toMatch(/we are sorry|INV-/);
    await choose('ana');
    const dialog = app(here).getByRole('dialog');
    await button(card(here, 'email.send'), 'Review').press('Enter');
    await dialog.getByText('we are sorry').waitFor();
    await page.keyboard.press('Escape');
    await dialog.waitFor({ state: 'detached' });

    await button(card(here, 'email.send'), 'Review').press('Enter');
    await dialog.getByLabel('Note for mailer').fill('Phone them instead');
    await button(dialog, 'Deny').press('Enter');
    await card(there, 'Denied by ana').waitFor();
    await logged('Phone them instead');
    await button(dialog, 'Close').click();
    await dialog.waitFor({ state: 'detached' });
  });

  test('has the agent pick up a task from chat', async () => {
    await you.choose('#support');
    await you.type(here, 'start mailer Tidy the outbox');
    await you.logged('Tidy the outbox');
    await you.card(here, 'I have picked this up').waitFor();
  });

  test('shows a private task to its owner alone, beside a colleague and a guest', async () => {
    const { page, app, button, card, play, logged } = you;
    await play('private memory');
    await button(page.getByRole('navigation'), here).click();
    await card(`${here} of ana`, 'You are at the hospital').waitFor();
    await button(card(`${here} of ana`, 'travel.book'), 'Approve').click();
    await logged('travel.book: completed');
    await card(`${here} of cy`, 'Thursday’s trains').waitFor();
    for (const name of ['cy', 'gus']) {
      await card(`${here} of ${name}`, 'has that name').waitFor();
      expect(await app(`${here} of ${name}`).innerText()).not.toMatch(/hospital|afternoon|14:10/);
    }
    expect(await app(`${here} of gus`).innerText()).not.toContain('Hamburg');
  });

  test('keeps an agent’s text as text, inside a phone’s screen', async () => {
    const { page, button, card } = you;
    const summary = `<img src=x> <at>ana</at> <@UDEMO0> **bold** ${'x'.repeat(90)}`;
    await page.setViewportSize({ width: 360, height: 740 });
    await button(page.getByRole('navigation'), here).click();
    await ask({ tool: 'refunds.create', args: { invoice: 'INV-7', amount: 70, currency: 'EUR' }, summary });
    const shown = card(here, 'your-agent');
    expect(await shown.innerText()).toContain(summary);
    expect(await shown.locator('img:not(.avatar)').count()).toBe(0);
    expect(await shown.locator('.mention').count()).toBe(2);
    const rights = await shown.evaluate((post) =>
      [...post.querySelectorAll('*')].map((part) => part.getBoundingClientRect().right),
    );
    expect(Math.max(...rights)).toBeLessThanOrEqual(360);
  });

  test('lists what waits in the inbox, and hides a channel from a guest who is not in it', async () => {
    const { app, button, card, choose, play, type } = you;
    await play('An email that');
    await card(here, 'asks to run email.send').waitFor();
    await choose('#billing');
    expect(await app(here).getByRole('article').count()).toBe(0);

    await choose('ana');
    await choose('Home');
    if (here === 'Teams') await type(here, 'approvals');
    await button(card(here, 'Waiting for you'), 'Review').last().click();
    await app(here).getByRole('dialog').getByText('we are sorry').waitFor();
    await button(app(here), 'Close').click();
    await app(here).getByRole('dialog').waitFor({ state: 'detached' });
  });
});
