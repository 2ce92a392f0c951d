import { isDeepStrictEqual } from 'node:util';
import { fromVisible } from '../../audience/visible.ts';
import { checkExact, parseExactJson } from '../../wire/json.ts';
import { Problem } from '../../wire/problems.ts';
import { hasWindowsEndings } from '../layout/conventions.ts';
import { holdsCode, readsAsJson } from '../layout/shown.ts';
import type { Field } from './edit-fields.ts';

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** What a phone's keyboard puts in place of what was typed. */
const SMARTENED: [smart: RegExp, typed: string][] = [
  [/[“”„]/g, '"'],
  [/[‘’‚]/g, "'"],
  [/—/g, '--'],
  [/\u00a0/g, ' '],
];

/** The arguments that the person changed, and a sentence for each input that cannot be read. */
export function readForm(fields: Field[], inputs: Record<string, string>) {
  const edits = new Map<string, unknown>();
  const faults: string[] = [];
  for (const field of fields) {
    const typed = inputs[field.input.id] ?? '';
    if (typed === field.input.initial) continue;
    try {
      const value = valueFrom(field, typed);
      checkExact(value);
      if (!isDeepStrictEqual(value, field.value)) edits.set(field.name, value);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      faults.push(`${field.input.label}: ${error.message}`);
    }
  }
  return { edits, faults };
}

/** Undefined leaves the argument out. */
function valueFrom({ name, kind, value, required, options, input }: Field, typed: string): unknown {
  if (typed === '') return kind === 'text' && required ? '' : undefined;
  switch (kind) {
    case 'choice':
      return options[Number(typed)];
    case 'number':
      return numberFrom(typed);
    case 'json':
      return jsonFrom(typed);
    case 'text':
      if (unsmartened(typed) === '""' && value !== '""') return '';
      // In prose a curly quote may be meant. In a command it is the keyboard's doing, unless it was there before.
      return withEndingsOf(value, fromVisible(holdsCode(name) ? unsmartened(typed, input.initial) : typed));
  }
}

const withEndingsOf = (before: unknown, text: string): string =>
  typeof before === 'string' && hasWindowsEndings([before]) ? text.replaceAll('\n', '\r\n') : text;

const unsmartened = (typed: string, before = ''): string =>
  SMARTENED.reduce(
    (text, [smart, plain]) => (before.match(smart) ? text : text.replace(smart, plain)),
    typed,
  );

function numberFrom(typed: string): number {
  const digits = typed.replace(/^[−–]/, '-').replace(/^([+-])\s+/, '$1');
  if (NUMBER.test(digits)) return Number(digits);
  // 1,250 is a thousand in one country and little more than one in the next.
  throw new Problem('invalid_json', 'Write a number like 1250.5, with no commas, spaces or units.');
}

function jsonFrom(typed: string): unknown {
  const readings = [typed, typed.replace(/[“”„]/g, '"').replaceAll('\u00a0', ' ')].map(fromVisible);
  const json = readings.find(readsAsJson);
  if (json === undefined)
    throw new Problem(
      'invalid_json',
      'This is not JSON. Put text in double quotes, and check the commas and brackets.',
    );
  checkExact(json);
  return parseExactJson(Buffer.from(json));
}
