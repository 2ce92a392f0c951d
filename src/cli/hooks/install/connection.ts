import { isRefusal, messageOf } from '../../../client/link.ts';
import { connectionOf } from '../../../client/stored-keys.ts';
import { connect } from '../transport.ts';
import { prompt } from './prompt.ts';

const ANSWER_MS = 10_000;

/** Whether the hook, started from this terminal, reaches a server that takes its key. */
export async function checkConnection(): Promise<boolean> {
  try {
    if (!connectionOf().key)
      throw new Error('Run signoff login AGENT --url URL, or set SIGNOFF_URL and SIGNOFF_KEY.');
    // Only a key that is taken learns that there is no such call.
    await connect().send('GET', '/v1/calls/signoff-hook-check', { signal: AbortSignal.timeout(ANSWER_MS) });
  } catch (error) {
    if (!isRefusal(error, 404) || error.code !== 'not_found') {
      console.log(`Signoff: NOT CONNECTED, so the hook denies every call. ${messageOf(error)}`);
      return false;
    }
  }
  console.log('Signoff: connected.');
  return true;
}

/** A login that fails is told, and the check that follows says what is still to do. */
export async function offerLogin(): Promise<void> {
  const { url, key } = connectionOf();
  if (key) return;
  const agent = await prompt('This computer has no key. To log in, name the agent, such as coder: ');
  if (!agent) return;
  const server = url ?? (await prompt('The server’s address, or nothing if it runs on this computer: '));
  const login = await import('../../login.ts');
  await login.run([`--url=${server}`, '--', agent]).catch((error) => console.error(messageOf(error)));
}
