import type { Credential } from '../config/schema/credentials.ts';
import type { Core } from '../operations/core/core.ts';
import { revocationOf } from '../operations/credentials/revocable.ts';
import { providerRevocation, recordProviderRevocation } from '../operations/credentials/revoke.ts';
import type { JobOutcome, LeasedJob } from '../operations/outbox.ts';
import { valueAt } from '../policy/pointer.ts';
import { backoffMs } from '../rules/jobs.ts';
import { markOf, readSecret } from './credentials.ts';
import { NoAnswer, NotSent } from './errors.ts';
import { exchange, isOk } from './exchange.ts';
import { Login } from './oauth.ts';
import { FORM, fill } from './request.ts';

const ANSWER_WITHIN_MS = 10_000;
const MOST_TRIES = 8;

/** The `revoke` job: the one request that a revoked credential is still sent with. */
export async function revokeAtProvider(core: Core, job: LeasedJob): Promise<JobOutcome | undefined> {
  const { subject: name, failures } = job;
  const settings = core.rulebook.config.credentials[name];
  const earlier = await providerRevocation(core, name);
  if (!settings?.revoke_url || (earlier && earlier.state !== 'retrying') || !(await revocationOf(core, name)))
    return undefined;

  const mark = await markOf(core, name);
  // A further try must not end the secret that someone has put in the old one's place.
  if (earlier && earlier.mark !== mark) {
    await recordProviderRevocation(core, name, { state: 'failed', because: 'The secret was replaced first' });
    return undefined;
  }
  try {
    await endToken(core, name, settings, settings.revoke_url);
  } catch (error) {
    if (!(error instanceof NotSent || error instanceof NoAnswer)) throw error;
    const again = failures + 1 < MOST_TRIES;
    await recordProviderRevocation(core, name, {
      state: again ? 'retrying' : 'failed',
      because: error.message,
      mark,
    });
    return again ? { retryInMs: backoffMs(failures) } : undefined;
  }
  await recordProviderRevocation(core, name, { state: 'ended' });
  return undefined;
}

async function endToken(core: Core, name: string, { oauth }: Credential, url: string): Promise<void> {
  if (oauth) return new Login(core, name, oauth).revokeAt(url);
  const token = await readSecret(core, name);
  const template = { method: 'POST' as const, url, headers: { 'content-type': FORM } };
  const request = fill(template, { args: { token }, credential: token }, core.env);
  const answer = await exchange(core, request, AbortSignal.timeout(ANSWER_WITHIN_MS));
  if (!isOk(answer)) throw new NotSent(`The provider answered ${answer.status}`);
  if (valueAt(answer.body, '/error')) throw new NotSent('The provider answered with an error');
}
