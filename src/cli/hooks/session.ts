import { isRefusal, type Link } from '../../client/link.ts';
import type { SessionDocument } from '../../wire/sessions.ts';
import { type Host, type Input, realPath } from './hosts.ts';

/** The server keeps the folder that a session's first call names, so no later one can move it. */
export function sessionOf(host: Host, { session_id, cwd }: Input): SessionDocument {
  const folder = (host.folderVariable && process.env[host.folderVariable]) || cwd;
  return {
    id: String(session_id),
    host: host.title,
    folder: realPath(typeof folder === 'string' ? folder : process.cwd()),
    computer: process.getBuiltinModule('node:os').hostname() || undefined,
  };
}

/** Ends the session's task and its grants. A session that made no call has neither. */
export async function endSession(link: Link, { session_id }: Input, signal: AbortSignal): Promise<void> {
  try {
    await link.send('DELETE', `/v1/sessions/${encodeURIComponent(String(session_id))}`, { signal });
  } catch (error) {
    if (!isRefusal(error, 404)) throw error;
  }
}
