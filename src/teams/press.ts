import { z } from 'zod';
import type { Press, Sender, Sighting } from '../chat/platform.ts';
import { type Activity, conversationOf, isPersonal, placeOf } from './activity.ts';
import { ACTION_KEY, TAG_KEY } from './render.ts';

const fields = z.record(z.string(), z.unknown());
const execute = z.object({ action: z.object({ data: fields }) }).transform(({ action }) => action.data);
const task = z.object({ data: fields }).transform(({ data }) => data);

/** Where each kind of invoke keeps the button's data. */
const DATA = new Map<unknown, z.ZodType<Record<string, unknown>>>([
  ['adaptiveCard/action', execute],
  ['task/fetch', task],
  ['task/submit', task],
]);

export const isPress = ({ name }: Activity) => DATA.has(name);

export const usesDialog = ({ name }: Activity) => name !== 'adaptiveCard/action';

/** A client can send any data at all. Whatever is not a string is dropped. */
function dataOf({ name, value }: Activity) {
  const data = Object.entries(DATA.get(name)?.safeParse(value).data ?? {});
  const strings = data.filter((entry): entry is [string, string] => typeof entry[1] === 'string');
  const { [ACTION_KEY]: action = '', [TAG_KEY]: tag, ...typed } = Object.fromEntries(strings);
  return { action, tag, typed };
}

/** A client is showing a card, and nobody pressed anything on it. */
export function isRefresh(activity: Activity): boolean {
  const { action, tag } = dataOf(activity);
  return Boolean(tag) && !action;
}

export function sightingOf(activity: Activity): Sighting | undefined {
  const { tag } = dataOf(activity);
  const { replyToId: message, from } = activity;
  if (!tag || !message) return undefined;
  const directWith = (isPersonal(activity) && from.aadObjectId) || undefined;
  return { platform: 'teams', conversation: conversationOf(activity), directWith, message, tag };
}

export function pressOf(activity: Activity, sender: Sender): Press {
  const { action, typed } = dataOf(activity);
  const press = { sender, action, canOpenDialog: usesDialog(activity) };
  if (activity.name === 'task/submit') return { ...press, inputs: typed, place: { kind: 'dialog' } };
  const inputs = activity.name === 'task/fetch' ? {} : typed;
  return { ...press, inputs, place: placeOf(activity), message: activity.replyToId ?? undefined };
}
