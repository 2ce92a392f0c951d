import { hash } from 'node:crypto';
import { dueHomeTabs, forgetHomeTab, type HomeTab, noteHomeTab } from '../operations/home-tabs.ts';
import type { JobHandler } from '../operations/outbox.ts';
import { visitOf } from './audiences.ts';
import type { Chat, Feature } from './feature.ts';
import { inboxOf } from './inbox.ts';
import { aside, buttons, present, text } from './layout/words.ts';
import { DeliveryError } from './platform.ts';
import type { View } from './view.ts';

const WATCHED_FOR_MS = 12 * 3_600_000;
const MOST_IN_A_RUN = 50;
/** With one publish to a run, this leaves a third of Slack's 100 a minute for the tabs that people open. */
const LEAST_REST_MS = 900;
/** Drawing tabs that nobody has just opened takes at most a twentieth of the time. */
const REST_PER_MS_DRAWN = 20;
const LONGEST_REST_MS = 30_000;
const REST_AFTER_FAILURE_MS = 5_000;

/** The handler of `home` jobs: it draws each tab that was just opened, then others until one has changed. */
export const drawHomeTabs =
  (chat: Chat): JobHandler =>
  async () => {
    const { core } = chat;
    const began = core.store.now();
    let drawnMs = 0;
    for (const tab of await dueHomeTabs(core, MOST_IN_A_RUN)) {
      const checkedAt = core.store.now();
      const isLast = checkedAt - tab.openedAt > WATCHED_FOR_MS;
      const view = await viewOf(chat, tab, isLast);
      const digest = hash('sha1', JSON.stringify(view), 'base64');
      const isUnasked = tab.checkedAt > 0;
      if (isUnasked) drawnMs += core.store.now() - checkedAt;
      const restMs = Math.min(drawnMs * REST_PER_MS_DRAWN, LONGEST_REST_MS);
      const restUntil = isUnasked ? began + Math.max(restMs, LEAST_REST_MS) : tab.restUntil;

      if (digest !== tab.digest && !(await publish(chat, tab, view))) break;
      await (isLast ? forgetHomeTab(core, tab) : noteHomeTab(core, tab, { digest, checkedAt, restUntil }));
      if (isUnasked && (digest !== tab.digest || restMs >= LEAST_REST_MS)) break;
    }
    return undefined;
  };

/** A Home tab stays on Slack's servers, so it is drawn as a message is, and never as a dialog. */
async function viewOf(chat: Chat, { user, membership }: HomeTab, isLast: boolean): Promise<View> {
  if (membership === 'foreigner')
    return {
      title: 'Signoff',
      blocks: [text('You belong to another organisation, so there is nothing here for you.')],
    };
  const person = chat.core.rulebook.directory.personAt('slack', user);
  const visit = visitOf(chat, person, { platform: 'slack', user, membership }, { kind: 'dialog' });
  const view = await inboxOf(visit, 'home');
  if (!isLast) return view;
  const context = visit.privately();
  const stale = [
    aside('This is how it was at ', { time: context.now }, '.'),
    buttons(context.button('Refresh', ['home'])),
  ];
  return { ...view, blocks: present(...stale, ...view.blocks) };
}

/** False if Slack did not take it. */
async function publish({ core, platforms }: Chat, tab: HomeTab, view: View): Promise<boolean> {
  // If this process dies now, nobody knows which view the tab shows.
  if (tab.digest !== '') await noteHomeTab(core, tab, { digest: '' });
  try {
    await platforms.slack?.publishHome?.(tab.user, view);
    return true;
  } catch (error) {
    if (!(error instanceof DeliveryError)) throw error;
    const { failure, code, retryAfterMs = REST_AFTER_FAILURE_MS } = error;
    core.log.warn({ platform: 'slack', code }, 'A Home tab could not be published');
    if (failure === 'later' || failure === 'uncertain')
      await noteHomeTab(core, tab, { restUntil: core.store.now() + retryAfterMs });
    else await forgetHomeTab(core, tab);
    return false;
  }
}

/** Any press on the tab counts as opening it, so Refresh has nothing more to do. */
export const home: Feature = {
  harmless: { home: async () => ({ kind: 'notice', text: 'Refreshed.', quiet: true }) },
};
