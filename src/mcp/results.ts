import { hash } from 'node:crypto';
import type { CallToolResult } from '@modelcontextprotocol/server';
import type { Unanswered } from '../operations/calls/unanswered.ts';
import type { Core } from '../operations/core/core.ts';
import { scrubbed } from '../operations/secrets.ts';
import { isObject } from '../policy/subschemas.ts';
import type { Call } from '../rules/calls/call.ts';
import { checkExact } from '../wire/json.ts';
import { LIMITS } from '../wire/primitives.ts';
import { refusal } from './answers.ts';
import { LARGEST_RESULT_BYTES } from './limits.ts';

const EXCERPT_LENGTH = 16 * 1024;
/** The record around a result takes some levels too. */
const DEPTH_IN_RECORD = 10;

/** What the record keeps of a result. One that it cannot hold exactly is set aside for the client. */
export async function evidenceOf(
  core: Core,
  unanswered: Unanswered,
  call: Call,
  { content, structuredContent, isError }: CallToolResult,
): Promise<unknown> {
  const result = scrubbed(core, { content, structuredContent, isError });
  const json = JSON.stringify(result);
  const bytes = Buffer.byteLength(json);
  if (bytes <= LIMITS.bytes && isExact(result)) return result;
  if (bytes <= LARGEST_RESULT_BYTES && call.terms.runBy === 'gateway')
    await unanswered.keepResult(call, json);
  return { excerpt: json.slice(0, EXCERPT_LENGTH), bytes, sha256: hash('sha256', json) };
}

/** What the tool of a call that has ended answered, if anything. */
export async function outputOf(unanswered: Unanswered, call: Call): Promise<CallToolResult | undefined> {
  const evidence = call.progress.result?.evidence;
  if (!isObject(evidence)) return undefined;
  if ('content' in evidence) return evidence as CallToolResult;
  if (!('excerpt' in evidence)) return { content: [{ type: 'text', text: JSON.stringify(evidence) }] };
  const json = await unanswered.result(call);
  if (json) return JSON.parse(json);
  return refusal(
    `The tool ran, but its result of ${evidence.bytes} bytes cannot be passed on: the limit is ${LARGEST_RESULT_BYTES}.`,
    `It begins: ${evidence.excerpt}`,
  );
}

function isExact(value: unknown): boolean {
  try {
    checkExact(value, DEPTH_IN_RECORD);
    return true;
  } catch {
    return false;
  }
}
