import { isRefusal, type Link } from '../../client/link.ts';
import type { SessionDocument } from '../../wire/sessions.ts';
import { realPath } from './call.ts';
import type { Host, Input } from './hosts.ts';
import { fileNameOf, stateFolder } from './state.ts';

const fs = process.getBuiltinModule('node:fs');
const path = process.getBuiltinModule('node:path');

const folderFileOf = (event: Input) => path.join(stateFolder('sessions'), `${fileNameOf(event)}.txt`);

/**
 * The folder in which the session began. For a host that does not name it, it is the `cwd` of the session's first
 * event. That is a person's prompt, in which the model has had no say.
 */
export function folderOf(host: Host, event: Input): string {
  const named = host.folderVariable && process.env[host.folderVariable];
  if (named) return realPath(named);
  const file = folderFileOf(event);
  const kept = fs.existsSync(file) && fs.readFileSync(file, 'utf8');
  if (kept) return kept;
  const folder = realPath(typeof event.cwd === 'string' ? event.cwd : process.cwd());
  fs.writeFileSync(file, folder, { mode: 0o600 });
  return folder;
}

export function sessionOf(host: Host, event: Input): SessionDocument {
  return {
    id: String(event.session_id),
    host: host.title,
    folder: folderOf(host, event),
    computer: process.getBuiltinModule('node:os').hostname() || undefined,
  };
}

/** Ends the session's task and its grants. A session that made no call has neither. */
export async function endSession(link: Link, event: Input, signal: AbortSignal): Promise<void> {
  fs.rmSync(folderFileOf(event), { force: true });
  try {
    await link.send('DELETE', `/v1/sessions/${encodeURIComponent(String(event.session_id))}`, { signal });
  } catch (error) {
    if (!isRefusal(error, 404)) throw error;
  }
}
