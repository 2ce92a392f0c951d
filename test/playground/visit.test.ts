import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startPlayground } from '../../src/playground/index.ts';
import { CHROMIUM, launch } from './browser.ts';
import { onPhone } from './phone.ts';

/** Whether all of it is on the screen, with no scrolling. */
const isInSight = (target) =>
  target.evaluate(
    (element) =>
      new Promise((resolve) => {
        const seen = ([{ intersectionRatio }]) => resolve(intersectionRatio > 0.99);
        new IntersectionObserver(seen).observe(element);
      }),
  );

describe.skipIf(!CHROMIUM)('a visit on a phone', () => {
  let browser;
  let playground;
  beforeAll(async () => {
    [browser, playground] = await Promise.all([launch(), startPlayground({ port: 0 })]);
  });
  afterAll(() => Promise.all([browser?.close(), playground?.stop()]));

  test.each(['Slack', 'Teams'])('in %s, shows a refusal of the person or of the agent', async (app) => {
    const { page, pane, button, card, choose, play, tab, tap } = await onPhone(browser, playground.url, app);
    await card(app, 'charged twice').waitFor();
    await play('A deletion');
    await card(app, 'delete_drafts').waitFor();
    await choose('cy');
    await tap(button(card(app, 'charged twice'), 'Approve'));
    await expect.poll(() => isInSight(pane.getByText('not an approver').last())).toBe(true);

    await tab('Scenes and log');
    await page.getByText('A call of your own').click();
    await page.getByLabel('Arguments').fill('{"invoice": "INV-1", "amount": -5, "currency": "EUR"}');
    await tap(button(page, 'Ask'));
    await expect.poll(() => isInSight(page.getByRole('main').getByText(/amount must be > 0/))).toBe(true);
    await page.close();
  });

  test('keeps its place over a reload', async () => {
    const { page, dialog, button, card, choose, play, tap } = await onPhone(browser, playground.url, 'Teams');
    await play('An email that');
    await choose('ben');
    await tap(button(card('Teams', 'email.send'), 'Review'));
    await dialog.getByText('we are sorry').waitFor();
    const before = await page.locator('body').ariaSnapshot();
    await page.reload();
    await expect.poll(() => page.locator('body').ariaSnapshot()).toBe(before);
    expect(await page.locator('[aria-current="true"]').textContent()).toContain('An email that');
    await page.close();
  });

  test('reports a dropped connection, and goes on when it or the playground is back', async () => {
    const { page, pane, button, card, choose, tap } = await onPhone(browser, playground.url, 'Slack');
    const alert = page.getByRole('alert');
    await choose('ben');
    await choose('#billing');
    await card('Slack', 'charged twice').waitFor();
    await page.context().setOffline(true);
    await page.evaluate(() => window.stop());
    await alert.getByText('No connection').waitFor();
    await button(card('Slack', 'charged twice'), 'Approve').click();
    await pane.getByText('did not answer').waitFor();

    await page.context().setOffline(false);
    await alert.waitFor({ state: 'hidden' });
    await tap(button(card('Slack', 'charged twice'), 'Approve'));
    await card('Slack', 'Approved by ben').waitFor();

    await playground.stop();
    await alert.waitFor();
    playground = await startPlayground({ port: Number(new URL(playground.url).port) });
    await button(card('Slack', 'charged twice'), 'Approve').waitFor();
    expect(await alert.count()).toBe(0);
  });
});
