import { type Planner, toAdmins } from '../delivery/plan.ts';
import type { Chat, Feature } from '../feature.ts';
import type { View } from '../view.ts';
import { configNotice, staleFileNotice } from './config.ts';
import { restoreNotice } from './restore.ts';

const plannerOf =
  (viewOf: (chat: Chat, ref: string) => View | Promise<View>): Planner =>
  async (chat, ref) => {
    const view = await viewOf(chat, ref);
    const admins = toAdmins(chat);
    return { ...admins, view: () => view, wanted: admins.destinations.length > 0 };
  };

/** What the admins are told of the installation itself, each in their own chat. */
export const adminNotices: Feature = {
  planners: {
    config: plannerOf(configNotice),
    'stale-file': plannerOf(staleFileNotice),
    restore: plannerOf(restoreNotice),
  },
};
