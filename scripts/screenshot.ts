// Retakes the README's picture. It needs Chromium, as the playground's tests do.
import { startPlayground } from '../src/playground/index.ts';
import { launch, visit } from '../test/playground/browser.ts';

const [browser, playground] = await Promise.all([launch(), startPlayground({ port: 0 })]);
try {
  const { page, card, play } = await visit(browser, playground.url, { width: 1440, height: 920 });
  await card('Slack', 'charged twice').waitFor();
  await play('A file edit');
  for (const app of ['Slack', 'Teams']) await card(app, 'unchanged lines').waitFor();
  await page.screenshot({ path: 'docs/images/playground.png' });
} finally {
  await Promise.all([browser.close(), playground.stop()]);
}
