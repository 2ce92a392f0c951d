import { isInside } from '../paths.ts';

/** What a person can allow for a session. A host or folder is the agent's text. */
export type Permission =
  { kind: 'work' | 'install' } | { kind: 'fetch'; host: string } | { kind: 'read' | 'write'; folder: string };

/** The top of a disk, a home folder, or the folder of all homes. */
export const isTopFolder = (folder: string): boolean =>
  /^(\/|~[^/]*|\/root|([a-z]:|(\/mnt)?\/[a-z])?(\/(home|users)(\/[^/]+)?)?)$/i.test(folder);

/** A folder's permission covers the folders below it, unless it is a top folder. Writing covers reading. */
export function covers(granted: Permission, needed: Permission): boolean {
  if (granted.kind === 'fetch') return needed.kind === 'fetch' && needed.host === granted.host;
  if (!('folder' in granted && 'folder' in needed)) return granted.kind === needed.kind;
  if (granted.kind === 'read' && needed.kind === 'write') return false;
  if (isTopFolder(granted.folder)) return needed.folder === granted.folder;
  return isInside(needed.folder, granted.folder);
}
