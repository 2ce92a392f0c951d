import { z } from 'zod';
import { namesSecret } from '../../audience/secrets/names.ts';
import type { ProvidedTool } from '../../config/catalog.ts';
import { compileSchema, type FieldError } from '../../policy/schema.ts';
import { ASK_TOOL, type AskArguments, askArguments, type Form, MOST_FIELDS } from '../../wire/questions.ts';
import type { Facts } from '../facts.ts';
import { requesterOf } from '../requester.ts';
import type { Verdict } from './judge.ts';

export const QUESTION_TOOL = {
  name: ASK_TOOL,
  description:
    'Ask a person a question and wait for the answer. Give choices where you can. An answer permits nothing. Never ask for a secret.',
  schema: z.toJSONSchema(askArguments, { io: 'input' }),
  show: 'all',
  alwaysAsks: true,
} satisfies ProvidedTool;

const NO_SECRET = 'must not ask for a password, a key or a token';

/** Such as "Paste your API key to go on". Its group is the thing that is asked for. */
const REQUEST =
  /\b(?:enter|type|paste|provide|give me|send me|what is|what['’]s) (?:the|your|an?) ((?:[\w-]+ ){0,3}?[\w-]+)(?=[.,:;?!(]| \(| (?:for|to|of|from|that|so|and|here|below)\b|$)/gim;

const asksForSecret = (words: string): boolean =>
  [...words.matchAll(REQUEST)].some(([, wanted = '']) => namesSecret(wanted));

/** What the tool's schema cannot say: that a person could answer it, and would not be typing a secret. */
export function faultsOfQuestion({ question, choices, schema }: AskArguments): FieldError[] {
  const fault = (path: string, message: string) => [{ path: `/args/${path}`, message }];
  if (choices && schema) return fault('schema', 'cannot be given together with choices');
  if (choices && new Set(choices).size < choices.length) return fault('choices', 'must all differ');
  const fields = Object.entries(formOf({ question, choices, schema }).properties);
  const typed = fields.filter(
    ([, { type, enum: options, oneOf }]) => type !== 'boolean' && !options && !oneOf,
  );
  if (typed.length > 0 && asksForSecret(question)) return fault('question', NO_SECRET);
  if (!schema) return [];
  if (fields.length > MOST_FIELDS)
    return fault('schema/properties', `must not have more than ${MOST_FIELDS} fields`);
  if (schema.required?.some((name) => !Object.hasOwn(schema.properties, name)))
    return fault('schema/required', 'must name only fields that are in properties');
  const secret = typed.some(
    ([name, { title = '', description = '' }]) =>
      [name, title].some(namesSecret) || asksForSecret(`Enter ${description}`) || asksForSecret(description),
  );
  if (secret) return fault('schema/properties', NO_SECRET);
  try {
    checkerOf(schema);
    return [];
  } catch {
    return fault('schema', 'is not a JSON Schema that can be checked');
  }
}

/** The rules may deny a question or say whom it asks. One person's answer is enough, and no rule gives it for them. */
export function asQuestion({ agentState: { rulebook, agent }, task }: Facts, verdict: Verdict): Verdict {
  const { rule, ask } = verdict;
  const reason = rule?.reason ?? (ask ? 'it is a question' : `rule ${rule?.id} says deny`);
  if (!ask) return { ...verdict, reason };
  const concerned = [task?.owner ?? rulebook.agent(agent)?.owner, requesterOf(agent, task)];
  const approvers = rule?.approvers
    ? ask.approvers
    : [...new Set([...concerned.flatMap((name) => name ?? []), ...ask.approvers])];
  return { ...verdict, decision: 'ask', reason, ask: { ...ask, approvers, quorum: 1 } };
}

/** Any question as a form. Without a schema of its own, it has the one field `answer`. */
export function formOf({ choices, schema }: AskArguments): Form {
  const answer = choices ? { enum: choices } : { type: 'string' as const, minLength: 1 };
  return schema ?? { properties: { answer }, required: ['answer'] };
}

function checkerOf({ properties, required = [] }: Form) {
  const checked = Object.entries(properties).map(([name, { enumNames: _, ...field }]) => [name, field]);
  // In the envelope, so that a form with fields called `tool` and `args` is not taken for one.
  const args = {
    type: 'object',
    properties: Object.fromEntries(checked),
    required,
    additionalProperties: false,
  };
  return compileSchema({ type: 'object', properties: { tool: { const: ASK_TOOL }, args } }, ASK_TOOL);
}

/** What is wrong with the values of a question's form. */
export const faultsOfAnswer = (question: AskArguments, values: Record<string, unknown>): FieldError[] =>
  checkerOf(formOf(question))(values);
