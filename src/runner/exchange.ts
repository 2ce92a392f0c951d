import { Client, type Dispatcher } from 'undici';
import type { Core } from '../operations/core/core.ts';
import { NoAnswer, NotSent } from './errors.ts';
import type { Request } from './request.ts';
import { parseAnswer } from './storable.ts';

const MOST_BYTES = 256 * 1_024;
/** A cut may fall inside a secret, which no scrub would then know, so this much more is dropped. */
const LONGEST_SECRET = 8 * 1_024;

export interface Answer {
  status: number;
  body?: unknown;
  /** The body was too long or broke off, and this is only the start of its text. */
  truncated?: true;
}

export const isOk = ({ status }: Answer): boolean => status >= 200 && status < 300;

/**
 * Sends one request and follows no redirect. Each has a connection of its own: that tells a request that
 * never left from one that got no answer, and no idle connection can close under a write.
 */
export async function exchange(core: Core, request: Request, signal: AbortSignal): Promise<Answer> {
  const { url, method, headers, body } = request;
  const client = new Client(url.origin, { connect: core.network.connect, headersTimeout: 0, bodyTimeout: 0 });
  let connected = false;
  client.once('connect', () => {
    connected = true;
  });
  const hangUp = () => void client.destroy();
  signal.addEventListener('abort', hangUp);
  try {
    signal.throwIfAborted();
    const response = await client.request({ path: url.pathname + url.search, method, headers, body });
    return { status: response.statusCode, ...(await bodyOf(core, response)) };
  } catch (error) {
    const cause = signal.aborted ? 'timeout' : ((error as NodeJS.ErrnoException).code ?? 'no connection');
    if (!connected) throw new NotSent(`The provider could not be reached (${cause})`);
    throw new NoAnswer(signal.aborted ? 'No answer came in time' : 'The connection broke before the answer');
  } finally {
    signal.removeEventListener('abort', hangUp);
    hangUp();
  }
}

async function bodyOf(core: Core, { body }: Dispatcher.ResponseData): Promise<Omit<Answer, 'status'>> {
  const chunks: Buffer[] = [];
  const text = () => new TextDecoder().decode(Buffer.concat(chunks).subarray(0, MOST_BYTES));
  let size = 0;
  try {
    for await (const chunk of body) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MOST_BYTES) break;
    }
  } catch {
    // The status has come, and says how the request went.
    size = Number.POSITIVE_INFINITY;
  }
  if (size <= MOST_BYTES) return { body: parseAnswer(text()) };
  return { body: core.secrets.scrub(text()).slice(0, -LONGEST_SECRET), truncated: true };
}
