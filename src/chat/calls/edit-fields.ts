import { visible, visibleProse } from '../../audience/visible.ts';
import { isObject, type JsonSchema, partsOf } from '../../policy/subschemas.ts';
import { safeFromTrimming } from '../layout/blanks.ts';
import { hasWindowsEndings } from '../layout/conventions.ts';
import { fits, less, type Room, sizeOf } from '../layout/pages.ts';
import { holdsCode, isContainer, keyName, onOneLine } from '../layout/shown.ts';
import { present } from '../layout/words.ts';
import type { Input } from '../view.ts';
import { excerpt } from '../view-context.ts';

export const LONGEST_INPUT = 3_000;
const LONGEST_ON_A_LINE = 60;
const LONGEST_SHORT_JSON = 160;
const MOST_CHOICES = 50;
const LEAVE_OUT = { label: '(leave it out)', value: 'none' };

/** One argument in the form. */
export interface Field {
  name: string;
  kind: 'text' | 'number' | 'choice' | 'json';
  /** Undefined when the call leaves it out. */
  value: unknown;
  required: boolean;
  /** A choice's input sends an index into these. */
  options: unknown[];
  input: Input & { initial: string };
}

const HINTS = { text: '', number: 'A number.', choice: '', json: 'JSON.' };

/**
 * The call's arguments, then those that the schema lists and it leaves out. The same call always gives the
 * same fields, so a form that comes back needs no stored state. `kept` names the arguments that do not fit.
 */
export function fieldsOf(schema: JsonSchema, args: ReadonlyMap<string, unknown>, room: Room) {
  const top = partsOf([schema], schema);
  const listed = top.flatMap(({ properties }) => (isObject(properties) ? Object.entries(properties) : []));
  // What only one branch requires may be left out, so the form must not insist on it.
  const always = partsOf([{ required: schema.required, $ref: schema.$ref, allOf: schema.allOf }], schema);
  const required = new Set(always.flatMap((part) => (Array.isArray(part.required) ? part.required : [])));
  const fields: Field[] = [];
  const kept: string[] = [];
  let left = room;

  for (const name of new Set([...args.keys(), ...listed.map(([key]) => key)])) {
    if (left.blocks > 0) {
      const described = listed.filter(([key]) => key === name).map(([, part]) => part);
      const argument = { name, value: args.get(name), required: required.has(name) && args.has(name) };
      const field = fieldOf(`arg_${fields.length}`, argument, partsOf(described, schema));
      const size = sizeOf([field.input]);
      if (field.input.initial.length <= LONGEST_INPUT && fits(size, left)) {
        fields.push(field);
        left = less(left, size);
        continue;
      }
    }
    if (args.has(name)) kept.push(name);
  }
  return { fields, kept, left };
}

function fieldOf(
  id: string,
  argument: Pick<Field, 'name' | 'value' | 'required'>,
  parts: JsonSchema[],
): Field {
  const { name, value, required } = argument;
  const options = optionsOf(parts, value);
  const chosen = options.findIndex((option) => JSON.stringify(option) === JSON.stringify(value));
  const kind = options.length > 0 && (value === undefined || chosen >= 0) ? 'choice' : kindOf(parts, value);
  const description = parts.map((part) => part.description).find((words) => typeof words === 'string');
  const isWindows = kind === 'text' && typeof value === 'string' && hasWindowsEndings([value]);
  const hint = present(
    description && excerpt(description, 150),
    HINTS[kind],
    isWindows && 'Its Windows line endings are kept.',
    required && 'Required.',
  ).join(' ');
  const common = { type: 'input' as const, id, label: labelOf(name), hint: hint || undefined, required };

  if (kind === 'choice') {
    const choices = options.map((option, index) => ({
      label: choiceLabel(option, index),
      value: String(index),
    }));
    const initial = chosen >= 0 ? String(chosen) : LEAVE_OUT.value;
    return {
      ...argument,
      kind,
      options,
      input: { ...common, initial, choices: present(...choices, !required && LEAVE_OUT) },
    };
  }
  const written = typeof value === 'string' ? value : value === undefined ? '' : jsonOf(value);
  const lines = isWindows ? written.replaceAll('\r\n', '\n') : written;
  const shown = safeFromTrimming(kind === 'text' && !holdsCode(name) ? visibleProse(lines) : visible(lines));
  // Slack would not send the form with a required input empty.
  const initial = shown === '' && required ? '""' : shown;
  const multiline =
    kind === 'json' || holdsCode(name) || initial.length > LONGEST_ON_A_LINE || initial.includes('\n');
  return { ...argument, kind, options, input: { ...common, initial, multiline } };
}

export const labelOf = (name: string): string => {
  const label = keyName(name);
  return label.length > LONGEST_ON_A_LINE ? excerpt(name, LONGEST_ON_A_LINE) || '""' : label;
};

/** One that is too long is cut and numbered, so that no two choices read the same. */
function choiceLabel(option: unknown, index: number): string {
  const isPlain = typeof option === 'string' && !option.includes('\n') && option !== LEAVE_OUT.label;
  const label = onOneLine(option, false, isPlain ? undefined : false);
  if (label.length <= LONGEST_ON_A_LINE && !isContainer(option)) return label;
  return `Choice ${index + 1}: ${excerpt(JSON.stringify(option), LONGEST_ON_A_LINE)}`;
}

/** On one line if it is short, and indented unless that would not fit. */
function jsonOf(value: unknown): string {
  const compact = JSON.stringify(value);
  if (compact.length > LONGEST_INPUT) return compact;
  const indented = JSON.stringify(value, null, 2);
  if (compact.length <= LONGEST_SHORT_JSON) return indented.replace(/,\n */g, ', ').replace(/\n */g, '');
  return indented.length > LONGEST_INPUT ? compact : indented;
}

/** The few values that an argument may take, or none where it is free. */
function optionsOf(parts: JsonSchema[], value: unknown): unknown[] {
  const options = parts.flatMap((part) =>
    Array.isArray(part.enum) ? part.enum : 'const' in part ? [part.const] : [],
  );
  if (options.length > 0) return options.length <= MOST_CHOICES ? [...new Set(options)] : [];
  return typeOf(parts, value) === 'boolean' ? [true, false] : [];
}

function kindOf(parts: JsonSchema[], value: unknown): Field['kind'] {
  const type = typeOf(parts, value);
  if (type === 'string') return 'text';
  return type === 'number' || type === 'integer' ? 'number' : 'json';
}

/** The type that the argument has, or else the only one that the schema allows besides null. */
function typeOf(parts: JsonSchema[], value: unknown): unknown {
  if (value !== undefined) return typeof value;
  const types = new Set(parts.flatMap(({ type }) => type ?? []).filter((type) => type !== 'null'));
  return types.size === 1 ? [...types][0] : undefined;
}
