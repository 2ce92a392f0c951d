import { Ajv, type ErrorObject, type FuncKeywordDefinition, type Options, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { canonicalJson } from './digest.ts';
import type { Matcher } from './regexp.ts';
import type { JsonSchema } from './subschemas.ts';

const DRAFTS = { 'draft-07': Ajv, 'draft/2019-09': Ajv2019, 'draft/2020-12': Ajv2020 };
type Draft = keyof typeof DRAFTS;

export const FORMATS = {
  ...fullFormats,
  // The library's own expressions for these two backtrack without bound, and pass any text with a blank line.
  url: (text: string) => /^(?:https?|ftp):\/\/\S+$/i.test(text) && URL.canParse(text),
  byte: (text: string) => text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text),
};

/** Ajv compares every pair of objects, which takes minutes on a large array. */
const uniqueItems: FuncKeywordDefinition = {
  keyword: 'uniqueItems',
  type: 'array',
  errors: false,
  error: { message: 'must not have duplicate items' },
  validate: (wanted: boolean, items: unknown[]) =>
    !wanted || new Set(items.map(canonicalJson)).size === items.length,
};

/** Ajv divides in binary, and so finds that 19.99 is no multiple of 0.01. */
const multipleOf: FuncKeywordDefinition = {
  keyword: 'multipleOf',
  type: 'number',
  errors: false,
  error: { message: ({ schema }) => `must be a multiple of ${schema}` },
  validate: (step: number, value: number) =>
    value % step === 0 || Number((Math.round(value / step) * step).toPrecision(15)) === value,
};

function draftOf({ $schema }: JsonSchema): Draft {
  if ($schema === undefined) return 'draft/2020-12';
  const name = /^https?:\/\/json-schema\.org\/(.+)\/schema#?$/.exec(String($schema))?.[1] ?? '';
  if (name === 'draft-06') return 'draft-07';
  if (Object.hasOwn(DRAFTS, name)) return name as Draft;
  throw new Error(`$schema is ${JSON.stringify($schema)}; use draft 07, 2019-09 or 2020-12`);
}

const OPTIONS: Options = { strict: false, strictNumbers: true, logger: false, ownProperties: true };
const metaCheckers: Partial<Record<Draft, Ajv>> = {};

function firstFlawIn(schema: JsonSchema): ErrorObject | undefined {
  const draft = draftOf(schema);
  metaCheckers[draft] ??= new DRAFTS[draft](OPTIONS);
  const { $schema: _, ...body } = schema;
  return metaCheckers[draft].validateSchema(body) === true ? undefined : metaCheckers[draft].errors?.[0];
}

export const isWellFormed = (schema: JsonSchema): boolean => !firstFlawIn(schema);

export function assertWellFormed(schema: JsonSchema): void {
  const error = firstFlawIn(schema);
  if (!error) return;
  const choices = error.params.allowedValues?.join(', ');
  throw new Error(`${error.instancePath} ${choices ? `must be one of ${choices}` : error.message}`);
}

/** Each schema gets an Ajv of its own, because a shared one reuses the first schema it saw for an `$id`. */
export function validatorFor(
  schema: JsonSchema,
  allErrors: boolean,
  matcherFor: (pattern: string) => Matcher,
): ValidateFunction {
  const ajv = new DRAFTS[draftOf(schema)]({
    ...OPTIONS,
    allErrors,
    meta: false,
    validateSchema: false,
    inlineRefs: false,
    formats: FORMATS,
    code: {
      optimize: false,
      regExp: Object.assign((pattern: string) => matcherFor(pattern), { code: 're2' }),
    },
  });
  for (const keyword of [uniqueItems, multipleOf])
    ajv.removeKeyword(String(keyword.keyword)).addKeyword(keyword);
  // Ajv refuses `id` outright, and `$async` would make it answer with a promise, which is always truthy.
  ajv.removeKeyword('id');
  return ajv.compile({ ...schema, $async: false });
}
