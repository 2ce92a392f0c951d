import { z } from 'zod';
import type { Press, Sender } from '../chat/platform.ts';
import { type Activity, placeOf } from './activity.ts';
import { ACTION_KEY } from './render.ts';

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
export function pressOf(activity: Activity, sender: Sender): Press {
  const { name, value, replyToId } = activity;
  const data = Object.entries(DATA.get(name)?.safeParse(value).data ?? {});
  const strings = data.filter((entry): entry is [string, string] => typeof entry[1] === 'string');
  const { [ACTION_KEY]: action = '', ...typed } = Object.fromEntries(strings);
  const press = { sender, action, canOpenDialog: usesDialog(activity) };
  if (name === 'task/submit') return { ...press, inputs: typed, place: { kind: 'dialog' } };
  const inputs = name === 'task/fetch' ? {} : typed;
  return { ...press, inputs, place: placeOf(activity), message: replyToId ?? undefined };
}
