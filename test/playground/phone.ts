import { visit } from './browser.ts';

const PHONE = { width: 390, height: 844 };
const OPENS_DIALOG = /^(Review|Details|More|Reply|Answer|Done|Not doing it|What waits|Record outcome)$/;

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
      const foot = await target.evaluate(
        (element) => element.closest('article')?.getBoundingClientRect().bottom,
      );
      await target.click();
      return { target, box, foot };
    } catch (error) {
      if (await target.evaluate((element) => element.isConnected)) throw error;
      return click(button);
    }
  }

  /** The newest button that has this name, in the dialog if one is open. */
  const newest = async (name, within = pane) =>
    you.button((await dialog.count()) > 0 ? dialog : within, name).last();

  /**
   * Presses it and waits for what follows, which other cards that come and change must not be taken for.
   * Resolves with where it was, and with the foot of its message.
   */
  async function press(name, within) {
    const inDialog = (await dialog.count()) > 0;
    const button = await newest(name, within);
    const opens = !inDialog && OPENS_DIALOG.test(await button.textContent());
    // A refusal comes in place of the dialog, for the person alone.
    const signs = opens ? '.dialog, .only-you' : inDialog ? '.dialog' : 'article, .dialog';
    const before = await pane.locator(signs).count();
    const [, { target, box, foot }] = await answered(() => click(button));
    await page.waitForFunction(
      ({ pressed, app, selector, count }) =>
        pressed?.isConnected === false || app.querySelectorAll(selector).length !== count,
      { pressed: opens ? null : target, app: await pane.elementHandle(), selector: signs, count: before },
    );
    return { box, foot };
  }

  return {
    ...you,
    tab,
    pane,
    dialog,
    newest,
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
