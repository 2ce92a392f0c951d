import type { Input } from './hosts.ts';

/** A folder for what one run of the hook leaves for a later one. */
export function stateFolder(name: string): string {
  const path = process.getBuiltinModule('node:path');
  const home = () => process.getBuiltinModule('node:os').homedir();
  const state = process.env.XDG_STATE_HOME || path.join(home(), '.local', 'state');
  const folder = path.join(state, 'signoff', name);
  process.getBuiltinModule('node:fs').mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** The event's session, as part of a file's name. */
export function fileNameOf({ session_id: id }: Input): string {
  if (typeof id !== 'string' || id === '') throw new Error('The hook’s input has no session_id.');
  return encodeURIComponent(id);
}
