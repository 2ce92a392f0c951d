import { z } from 'zod';
import type { Press, Sender, Sighting } from '../chat/platform.ts';
import { type Activity, conversationOf, isPersonal, placeOf } from './activity.ts';
import { ACTION_KEY, CHOSEN_KEY, TAG_KEY, TARGETED_KEY } from './render-buttons.ts';

const fields = z.record(z.string(), z.unknown());
const execute = z.object({ action: z.object({ data: fields }) }).transform(({ action }) => action.data);
const task = z.object({ data: fields }).transform(({ data }) => data);

/** Where each kind of activity keeps the button's data. A client with no Action.Execute sends a message. */
const DATA = new Map<unknown, z.ZodType<Record<string, unknown>>>([
  ['adaptiveCard/action', execute],
  ['task/fetch', task],
  ['task/submit', task],
  ['message', fields],
]);

const kindOf = ({ type, name }: Activity) => (type === 'invoke' ? name : type);

export const isPress = (activity: Activity) =>
  activity.type === 'invoke' ? DATA.has(activity.name) : Boolean(dataOf(activity).action);

export const usesDialog = ({ name }: Activity) => name === 'task/fetch' || name === 'task/submit';

/** A client can send any data at all. Whatever is not a string is dropped. */
function dataOf(activity: Activity) {
  const data = Object.entries(DATA.get(kindOf(activity))?.safeParse(activity.value).data ?? {});
  const strings = data.filter((entry): entry is [string, string] => typeof entry[1] === 'string');
  const {
    [CHOSEN_KEY]: chosen = '',
    [ACTION_KEY]: action = chosen,
    [TAG_KEY]: tag,
    [TARGETED_KEY]: targeted,
    ...typed
  } = Object.fromEntries(strings);
  return { action, tag, targeted, typed };
}

/** It is a slash command, or a press on the answer to one. The rest of the conversation saw neither. */
export const isTargeted = (activity: Activity) =>
  !isPersonal(activity) && Boolean(activity.recipient?.isTargeted || dataOf(activity).targeted);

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
