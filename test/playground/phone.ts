import { visit } from './browser.ts';

const PHONE = { width: 390, height: 844 };

/** The playground on a phone that shows one app. */
export async function onPhone(browser, url, name) {
  const you = await visit(browser, url, PHONE);
  const { page } = you;
  const tab = (label) => you.button(page.getByRole('navigation'), label).click();
  await tab(name);
  const pane = page.locator('.pane:visible').first();

  /** Does something, and waits until Signoff has answered it. */
  const answered = (gesture) => Promise.all([page.waitForResponse('**/act'), gesture()]);

  return {
    ...you,
    tab,
    pane,
    dialog: pane.getByRole('dialog'),
    async play(title) {
      await tab('Scenes and log');
      await answered(() => you.play(title));
      await pane.waitFor();
    },
    type: (words) => answered(() => you.type(name, words)),
    tap: (target) => answered(() => target.click()),
  };
}
