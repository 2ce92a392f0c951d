import { SIGNOFF } from '../rules/changes.ts';
import { addHomeTab, changeHomeTab, dropHomeTab, type HomeTab, homeTabsDue } from '../store/home-tabs.ts';
import type { Core } from './core/core.ts';
import { enqueue } from './outbox.ts';

export type { HomeTab };

/** One job draws every tab, so no two replicas ever publish at once. */
const drawTabs = (core: Core) => enqueue(core, [{ kind: 'home', subject: 'slack', agent: SIGNOFF }]);

export async function openHomeTab(
  core: Core,
  { user, membership }: Pick<HomeTab, 'user' | 'membership'>,
): Promise<void> {
  await addHomeTab(core.store.db, { user, membership, openedAt: core.store.now() });
  await drawTabs(core);
}

export const dueHomeTabs = ({ store }: Core, limit: number) => homeTabsDue(store.db, store.now(), limit);

/** No commit knows of the tabs, so calls pay nothing for them. This looks whether the ledger has moved. */
export async function sweepHomeTabs(core: Core): Promise<void> {
  if ((await dueHomeTabs(core, 1)).length > 0) await drawTabs(core);
}

export const noteHomeTab = ({ store }: Core, tab: HomeTab, changes: Partial<HomeTab>) =>
  changeHomeTab(store.db, tab, changes);

export const forgetHomeTab = ({ store }: Core, tab: HomeTab) => dropHomeTab(store.db, tab);
