import { z } from 'zod';

export const ASK_TOOL = 'signoff.ask';

export const MOST_FIELDS = 12;

const words = (most: number) => z.string().max(most).regex(/\S/, 'Must not be blank');
const option = z.union([z.string().max(200), z.number(), z.boolean()]);
const options = z.array(option).min(1).max(50);
const titled = z
  .array(z.strictObject({ const: option, title: z.string().max(200).optional() }))
  .min(1)
  .max(50);
const count = z.int().nonnegative().optional();

/** The keywords that a form can honour. They include all that MCP lets a server elicit. */
const field = z.strictObject({
  type: z.enum(['string', 'number', 'integer', 'boolean', 'array']).optional(),
  title: z.string().max(200).optional(),
  description: z.string().max(1_000).optional(),
  default: z.union([option, z.array(option).max(50)]).optional(),
  enum: options.optional(),
  enumNames: z.array(z.string().max(200)).max(50).optional(),
  oneOf: titled.optional(),
  items: z
    .strictObject({
      type: z.literal('string').optional(),
      enum: options.optional(),
      anyOf: titled.optional(),
    })
    .optional(),
  format: z.enum(['email', 'uri', 'date', 'date-time']).optional(),
  pattern: z.string().max(200).optional(),
  minimum: z.number().optional(),
  maximum: z.number().optional(),
  minLength: count,
  maxLength: count,
  minItems: count,
  maxItems: count,
});
export type FormField = z.infer<typeof field>;

const form = z.strictObject({
  $schema: z.string().max(200).optional(),
  type: z.literal('object').optional(),
  title: z.string().max(200).optional(),
  description: z.string().max(1_000).optional(),
  properties: z.record(z.string().min(1).max(60), field),
  required: z.array(z.string()).max(MOST_FIELDS).optional(),
  additionalProperties: z.literal(false).optional(),
});
export type Form = z.infer<typeof form>;

export const askArguments = z.strictObject({
  question: words(3_000).describe('What you need to know, in words that make sense by themselves'),
  choices: z
    .array(words(200))
    .min(1)
    .max(20)
    .optional()
    .describe('The answers to choose from. Up to five short ones are buttons'),
  schema: form.optional().describe('In place of choices: a flat JSON Schema, from which a form is made'),
});
export type AskArguments = z.infer<typeof askArguments>;

/** The `result.evidence` of a question. The answer is a text, or with a `schema` an object. */
export interface Answered<Answer = unknown> {
  answer: Answer;
  by: string;
}
