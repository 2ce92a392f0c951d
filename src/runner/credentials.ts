import { createHmac } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Credential } from '../config/schema/credentials.ts';
import type { Core } from '../operations/core/core.ts';
import { expireLogin, expiryOf, renewLogin } from '../operations/credentials/login.ts';
import { revocationOf } from '../operations/credentials/revocable.ts';
import type { Call } from '../rules/calls/call.ts';
import { SIGNOFF } from '../rules/changes.ts';
import { describeHold } from '../rules/holds.ts';
import { Problem } from '../wire/problems.ts';
import { NotSent } from './errors.ts';
import { Login } from './oauth.ts';

/** The secret's value now. `refused` is a value that the provider has just turned down. */
export async function resolveCredential(core: Core, name: string, refused?: string): Promise<string> {
  const refuseIfRevoked = async () => {
    const hold = await revocationOf(core, name);
    if (hold) throw new Problem('revoked', `${describeHold(hold)}.`);
  };
  const { oauth } = settingsOf(core, name);
  const value = await (oauth
    ? new Login(core, name, oauth).accessToken(refused, refuseIfRevoked)
    : readSecret(core, name));
  await refuseIfRevoked();
  return value;
}

export async function readSecret(core: Core, name: string): Promise<string> {
  const { env, file } = settingsOf(core, name);
  const text = file ? await readFile(file, 'utf8').catch(() => undefined) : core.env[env ?? ''];
  const value = text?.trim();
  if (!value) {
    const source = file ? 'its file is missing, unreadable or empty' : `${env} is not set`;
    throw new NotSent(`The credential ${name} has no value: ${source}`);
  }
  core.secrets.add(value);
  return value;
}

export const reportExpired = async (core: Core, name: string, call: Call): Promise<void> =>
  expireLogin(core, name, (await markOf(core, name)) ?? '', call);

/** An expired login whose secret has been replaced deserves another try, with nobody having to say so. */
export async function noticeRenewals(core: Core): Promise<void> {
  for (const name of Object.keys(core.rulebook.config.credentials)) {
    const expiry = await expiryOf(core, name);
    const mark = expiry && (await markOf(core, name));
    if (mark && mark !== expiry?.mark) await renewLogin(core, name, SIGNOFF);
  }
}

/** Changes when the secret does. It is too short to confirm a guess at the secret. Undefined if there is none. */
export async function markOf(core: Core, name: string): Promise<string | undefined> {
  try {
    const { oauth } = settingsOf(core, name);
    const secret = oauth ? new Login(core, name, oauth).secrets : await readSecret(core, name);
    return createHmac('sha256', core.setup.namingKey).update(secret).digest('hex').slice(0, 4);
  } catch (error) {
    if (error instanceof NotSent) return undefined;
    throw error;
  }
}

function settingsOf(core: Core, name: string): Credential {
  const settings = core.rulebook.config.credentials[name];
  if (!settings) throw new NotSent(`The config no longer has the credential ${name}`);
  return settings;
}
