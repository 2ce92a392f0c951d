import type { CallSheet } from '../../operations/sheets/call.ts';
import { type Destination, isDirect, type MessagePlan, toPeople, userOf } from '../delivery/plan.ts';
import type { Chat } from '../feature.ts';

/** Beyond this many, the channel is left to answer if it can, so that one call does not alert a whole department. */
export const MOST_ABSENT = 10;

type Route = Pick<MessagePlan, 'destinations' | 'instead'>;

/** A mention notifies only a channel's members, so those of these people who are not in it are asked directly. */
export async function withAbsent(
  chat: Chat,
  call: CallSheet,
  people: string[],
  route: Route,
): Promise<Route> {
  const channels = route.destinations.filter((to) => !isDirect(to));
  const absent = await Promise.all(
    channels.map(async ({ platform, address }): Promise<Destination[]> => {
      const direct = toPeople(chat, people).filter((to) => to.platform === platform);
      const users = new Set(await chat.platforms[platform]?.absentFrom?.(address, direct.map(userOf)));
      const needed = (call.ask?.quorum ?? 1) - call.approvals;
      if (users.size > MOST_ABSENT && direct.length - users.size >= needed) return [];
      return direct.filter((to) => users.has(userOf(to)));
    }),
  );
  return { ...route, destinations: [...route.destinations, ...absent.flat()] };
}
