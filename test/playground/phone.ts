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
  const dialog = pane.getByRole('dialog');

  /** A card that is redrawn just before the click has a new button, which is then looked for again. */
  async function click(button) {
    const target = await button.elementHandle();
    try {
      await target.scrollIntoViewIfNeeded();
      const box = await target.boundingBox();
      const before = await pane.locator('article, .dialog').count();
      await target.click();
      return { target, box, before };
    } catch (error) {
      if (await target.evaluate((element) => element.isConnected)) throw error;
      return click(button);
    }
  }

  /** Presses the newest button that has this name, and waits for what follows. Resolves with where it was. */
  async function press(name, within = pane) {
    const scope = (await dialog.count()) > 0 ? dialog : within;
    const [, { target, box, before }] = await answered(() => click(you.button(scope, name).last()));
    await page.waitForFunction(
      ([pressed, app, count]) =>
        !pressed.isConnected || app.querySelectorAll('article, .dialog').length !== count,
      [target, await pane.elementHandle(), before],
    );
    return box;
  }

  return {
    ...you,
    tab,
    pane,
    dialog,
    press,
    async play(title) {
      await tab('Scenes and log');
      await answered(() => you.play(title));
      await pane.waitFor();
    },
    type: (words) => answered(() => you.type(name, words)),
    tap: (target) => answered(() => target.click()),
  };
}
