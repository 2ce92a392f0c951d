import type { Tool } from '../config/catalog.ts';
import type { HttpRequest } from '../config/schema/http.ts';
import type { Attempt } from '../operations/calls/run.ts';
import type { Core } from '../operations/core/core.ts';
import { withLongIntegers } from '../policy/long-integers.ts';
import type { Call } from '../rules/calls/call.ts';
import { rawNumber } from '../wire/numbers.ts';
import { resolveCredential } from './credentials.ts';
import { LoginExpired } from './errors.ts';
import { type Answer, exchange, isOk } from './exchange.ts';
import { fill, type Values, valuesOf } from './request.ts';

/** Makes one of a tool's requests with its credential. `confirm` runs last before anything is sent. */
export async function ask(
  core: Core,
  { credential: name, argsSchema }: Tool,
  template: HttpRequest,
  values: Values,
  signal: AbortSignal,
  confirm?: () => Promise<unknown>,
): Promise<Answer> {
  const args = withLongIntegers(argsSchema, values.args, rawNumber);
  const send = async (credential?: string) => {
    const request = fill(template, { ...values, args, credential }, core.env);
    await confirm?.();
    return exchange(core, request, signal);
  };
  if (name === undefined) return send();

  const credential = await resolveCredential(core, name);
  let answer = await send(credential);
  // A 401 says that nothing was done, so a fresher token may be tried even for a write.
  const fresher = answer.status === 401 ? await resolveCredential(core, name, credential) : credential;
  if (fresher !== credential) answer = await send(fresher);
  if (answer.status === 401) throw new LoginExpired(name);
  return answer;
}

export async function runOverHttp(
  core: Core,
  call: Call,
  tool: Tool,
  http: HttpRequest,
  signal: AbortSignal,
  confirm: () => Promise<unknown>,
): Promise<Attempt> {
  const template = { ...http, headers: { 'idempotency-key': '{idempotency_key}', ...http.headers } };
  const answer = await ask(core, tool, template, valuesOf(call), signal, confirm);
  if (isOk(answer)) return { outcome: 'succeeded', evidence: answer };
  const { status } = answer;
  const redirected = status < 400 ? ', a redirect that Signoff does not follow' : '';
  // A server may also send 302 or 303 when it has done the work.
  const outcome = status >= 500 || status === 302 || status === 303 ? 'unknown' : 'failed';
  return { outcome, evidence: answer, because: `The provider answered ${status}${redirected}` };
}
