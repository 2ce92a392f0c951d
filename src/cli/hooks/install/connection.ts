import { isRefusal, messageOf } from '../../../client/link.ts';
import { connectionOf } from '../../../client/stored-keys.ts';
import { connect } from '../transport.ts';
import { prompt } from './prompt.ts';

const ANSWER_MS = 10_000;

const hasKeyVariable = () => Boolean(process.env.SIGNOFF_KEY?.trim());

/** What keeps the hook, started from this terminal, from a server that takes its key. */
async function troubleConnecting(): Promise<unknown> {
  try {
    await connect().send('GET', '/v1/calls/signoff-hook-check', { signal: AbortSignal.timeout(ANSWER_MS) });
    return undefined;
  } catch (error) {
    // Only a key that is taken learns that there is no such call.
    return isRefusal(error, 404) && error.code === 'not_found' ? undefined : error;
  }
}

export async function checkConnection(): Promise<boolean> {
  const trouble = await troubleConnecting();
  if (trouble) console.log(`Signoff: NOT CONNECTED, so the hook denies every call. ${messageOf(trouble)}`);
  else if (hasKeyVariable())
    console.log(
      'Signoff: connected. The key is this terminal’s SIGNOFF_KEY, so set it wherever a host starts.',
    );
  else console.log('Signoff: connected.');
  return !trouble;
}

/** A login that fails is told, and the check that follows says what is still to do. */
export async function offerLogin(): Promise<void> {
  if (hasKeyVariable()) return;
  const { url, key } = connectionOf();
  if (key && !isRefusal(await troubleConnecting(), 401)) return;
  const lack = key ? 'This computer’s key has ended' : 'This computer has no key';
  const agent = await prompt(`${lack}. To log in, name the agent, such as coder: `);
  if (!agent) return;
  const server = url ?? (await prompt('The server’s address, or nothing if it runs on this computer: '));
  const login = await import('../../login.ts');
  await login.run([`--url=${server}`, '--', agent]).catch((error) => console.error(messageOf(error)));
}
