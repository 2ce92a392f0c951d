import { setTimeout as after } from 'node:timers/promises';
import type { Tool } from '../config/catalog.ts';
import { EXPECT_VARIABLES } from '../config/placeholders.ts';
import type { HttpRequest, HttpTest } from '../config/schema/http.ts';
import type { Core } from '../operations/core/core.ts';
import { compileCondition } from '../policy/condition.ts';
import { valueAt } from '../policy/pointer.ts';
import type { Call } from '../rules/calls/call.ts';
import type { Reading } from '../rules/calls/result.ts';
import { Problem } from '../wire/problems.ts';
import { reportExpired } from './credentials.ts';
import { LoginExpired, NoAnswer, NotSent } from './errors.ts';
import { type Answer, isOk } from './exchange.ts';
import { ask } from './http.ts';
import { type Values, valuesOf } from './request.ts';
import { storable } from './storable.ts';

const READ_WITHIN_MS = 15_000;
/** A provider may take a moment to show what it has accepted. */
const READ_AGAIN_AFTER_MS = [300, 1_500];
const READS_STATUS = /(?<![.\w"'])status\b/;

/** The plan from the tool's dry run. Throws `NotSent` when there is none to show whole. */
export async function planOf(core: Core, call: Call, tool: Tool): Promise<unknown> {
  const { dry_run } = tool;
  if (!dry_run) return undefined;
  const answer = await read(core, tool, dry_run, valuesOf(call));
  if (!isOk(answer)) throw new NotSent(`The provider answered the dry run with ${answer.status}`);
  if (answer.truncated) throw new NotSent('The dry run’s answer is too long to be shown whole');
  const plan = valueAt(answer.body, dry_run.plan ?? '');
  if (plan === undefined || plan === null) throw new NotSent('The dry run’s answer holds no plan');
  return storable(core, plan);
}

/** Throws `NotSent` unless the tool's precondition holds now. */
export async function requirePrecondition(core: Core, call: Call, tool: Tool): Promise<void> {
  if (!tool.precondition) return;

  const { passed, because } = await test(core, tool, tool.precondition, valuesOf(call));
  if (passed === undefined) throw new NotSent(`Its precondition could not be read. ${because}`);
  if (!passed) throw new NotSent('Its precondition no longer holds');
}

/** Reads the call's target back, a few times if it does not show the effect at once. */
export async function readBack(core: Core, call: Call, tool: Tool | undefined): Promise<Reading> {
  if (!tool?.verify) return { passed: undefined, because: 'The tool’s definition has changed' };
  const evidence = call.progress.result?.evidence;
  const result = tool.http ? valueAt(evidence, '/body') : evidence;
  const values = { ...valuesOf(call), result };
  for (let tries = 0; ; tries++) {
    let reading: Reading;
    try {
      reading = await test(core, tool, tool.verify, values);
    } catch (error) {
      if (!(error instanceof NotSent || error instanceof Problem)) throw error;
      reading = { passed: undefined, because: error.message.replace(/\.$/, '') };
      if (error instanceof LoginExpired && tool.credential) await reportExpired(core, tool.credential, call);
      if (error instanceof LoginExpired || error instanceof Problem) return reading;
    }
    const pause = READ_AGAIN_AFTER_MS[tries];
    if (reading.passed || pause === undefined) return reading;
    await after(pause);
  }
}

async function test(core: Core, tool: Tool, template: HttpTest, values: Values): Promise<Reading> {
  const answer = await read(core, tool, template, values);
  const { status, body = null, truncated } = answer;
  const evidence = storable(core, answer);
  const missing = status === 404 || status === 410;
  if (!isOk(answer) && !missing)
    return { passed: undefined, evidence, because: `The provider answered ${status}` };
  if (truncated) return { passed: undefined, evidence, because: 'The answer is too long' };
  // "Not found" passes only a condition that asks for it, as one for a deletion does.
  if (missing && !READS_STATUS.test(template.expect)) return { passed: false, evidence };
  const holds = compileCondition(template.expect, EXPECT_VARIABLES.verify);
  return { passed: holds({ ...values, result: values.result ?? null, status, body }) === true, evidence };
}

/** A read with no headers of its own gets those of the tool's request to the same origin, less its conditions. */
async function read(core: Core, tool: Tool, template: HttpRequest, values: Values): Promise<Answer> {
  const { http, timeout } = tool;
  const lent = http && new URL(http.url).origin === new URL(template.url).origin ? http.headers : undefined;
  const shared = Object.entries(lent ?? {}).filter(
    ([name, value]) => !/^if-/i.test(name) && !value.includes('{idempotency_key}'),
  );
  const signal = AbortSignal.timeout(Math.min(timeout, READ_WITHIN_MS));
  try {
    return await ask(core, tool, { headers: Object.fromEntries(shared), ...template }, values, signal);
  } catch (error) {
    throw error instanceof NoAnswer ? new NotSent(error.message) : error;
  }
}
