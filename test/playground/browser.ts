import fs from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export const CHROMIUM =
  process.env.CHROMIUM_PATH ||
  (process.env.PATH ?? '')
    .split(path.delimiter)
    .flatMap((folder) => NAMES.map((name) => path.join(folder, name)))
    .find((file) => fs.existsSync(file));

export const NO_CHROMIUM = 'The browser tests are skipped: put Chromium on PATH, or set CHROMIUM_PATH.';

export const launch = () => chromium.launch({ executablePath: CHROMIUM, args: QUIET });

/** A time zone in which it is now past two, since "10:00 PM" wraps a line that "2:00 PM" does not. */
function earlyAfternoon() {
  const behind = new Date().getUTCHours() - 14;
  return `Etc/GMT${behind < 0 ? '' : '+'}${behind}`;
}

/** The playground's page, in the words of someone who uses it. `troubles` holds its errors and outside requests. */
export async function visit(browser, url, viewport = { width: 1360, height: 800 }) {
  const page = await browser.newPage({ viewport, timezoneId: earlyAfternoon() });
  const troubles = [];
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('console', (message) => message.type() === 'error' && troubles.push(message.text()));
  page.on('request', (request) => request.url().startsWith(url) || troubles.push(request.url()));
  await page.goto(url);
  const button = (within, name) => within.getByRole('button', { name, exact: true });
  const app = (name) => page.getByRole('region', { name, exact: true });
  return {
    page,
    troubles,
    app,
    button,
    card: (name, ...texts) =>
      texts.reduce((cards, hasText) => cards.filter({ hasText }), app(name).getByRole('article')).last(),
    play: (title) => page.getByRole('button', { name: title }).click(),
    async choose(name) {
      await page.getByRole('radio', { name }).check();
      const caption = page.locator('#panes .slack > header', { hasText: name });
      await caption.waitFor({ state: 'attached' });
    },
    async type(name, words) {
      await app(name)
        .getByLabel('Command')
        .fill(name === 'Slack' ? `/signoff ${words}` : words);
      await page.keyboard.press('Enter');
    },
    logged: (text) => page.locator('#log').getByText(text).last().waitFor({ state: 'attached' }),
  };
}
