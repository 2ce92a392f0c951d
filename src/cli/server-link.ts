import { loadEnv, readSettings } from '../config/settings.ts';
import type { ProblemDocument } from '../wire/problems.ts';

/** Asks the running server, at SIGNOFF_URL or else at this folder's HOST and PORT. Throws its refusal. */
export async function askServer(
  path: string,
  key: 'admin' | 'audit',
  body?: unknown,
  signal?: AbortSignal,
): Promise<Response> {
  const env = loadEnv(process.cwd());
  const { host, port, adminKey, auditKey } = readSettings(env);
  const bearer = key === 'audit' ? (auditKey ?? adminKey) : adminKey;
  if (!bearer) throw new Error(`Set SIGNOFF_${key.toUpperCase()}_KEY, here and on the server.`);

  const reachable = host === '0.0.0.0' || host === '::' ? 'localhost' : host;
  const base =
    env.SIGNOFF_URL?.replace(/\/+$/, '') ||
    `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${port}`;
  const response = await fetch(`${base}${path}`, {
    method: body === undefined ? 'GET' : 'POST',
    headers: { authorization: `Bearer ${bearer}`, 'content-type': 'application/json' },
    body: body === undefined ? undefined : JSON.stringify(body),
    redirect: 'error',
    signal,
  }).catch(() => {
    throw new Error(`No server answers at ${base}. Start it with signoff serve, or set SIGNOFF_URL.`);
  });
  if (response.ok) return response;
  const problem = (await response.json().catch(() => ({}))) as Partial<ProblemDocument>;
  throw new Error(problem.detail ?? `${base} answered ${response.status}.`);
}

/** A streamed answer, which says so if it ends early. */
export async function* bodyOf(response: Response): AsyncGenerator<Uint8Array> {
  try {
    yield* response.body ?? [];
  } catch (error) {
    throw error instanceof TypeError
      ? new Error('The server broke off, so this is not the whole answer.')
      : error;
  }
}
