import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parse, stringify } from 'yaml';
import { auditorOf, signoff } from '../audit/support.ts';
import { merged } from '../support/sample.ts';

let serial = 0;
export const refund = (amount, more) => ({
  tool: 'refunds.create',
  args: { invoice: `INV-${++serial}-X`, amount, ...more },
});

/** Has a person press a button on the call's card, and waits for the call to show it. */
export async function answer(world, call, label, person = 'ben') {
  const { chat, biller } = world;
  await chat.as(person).click(await chat.card('billing', call.call.args.invoice), label);
  expect((await biller.read(call, 20)).state).not.toBe('pending');
  return call;
}

/** Replays the world's config with these changes merged over it. */
export async function replay(world, changes, ...options) {
  const draft = join(world.folder, 'draft.yaml');
  const config = merged(parse(readFileSync(world.env.SIGNOFF_CONFIG, 'utf8')), changes);
  writeFileSync(draft, stringify(config, { aliasDuplicateObjects: false }));
  const { code, text } = await signoff(auditorOf(world), 'replay', draft, ...options);
  if (code !== 0) throw new Error(text);
  return options.includes('--json') ? JSON.parse(text) : text;
}

/** Each change as `[ref, was, now]`. */
export const changesUnder = async (world, changes, ...options) =>
  (await replay(world, changes, '--json', ...options)).changed.map(({ ref, was, now }) => [ref, was, now]);
