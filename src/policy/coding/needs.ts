import { isInside, parentOf, resolvePath } from '../paths.ts';
import type { Permission } from './permissions.ts';

/** What a coding agent's call needs of a person. With no `permissions` and no `asks`, it only looks. */
export interface Needs {
  permissions: Permission[];
  /** Why it asks every time, whatever was granted. Signoff's own words, so any audience may read them. */
  asks: string[];
  /** It leaves a shell or an interpreter waiting for input, which would pass no hook. */
  opensInput: boolean;
}

/**
 * Undefined for a tool that is no shell or file tool. `folder` is where the session began, and `args.cwd` only says
 * where relative paths start.
 */
export function needsOf(
  { tool, args }: { tool: string; args: Record<string, unknown> },
  folder: string,
): Needs | undefined {
  if (tool !== 'shell.run' && !tool.startsWith('file.')) return undefined;
  const needs: Needs = { permissions: [], asks: [], opensInput: false };
  const { cwd, file_path } = args;
  if (typeof cwd !== 'string' || typeof file_path !== 'string' || /(^|[\\/])\./.test(file_path))
    return { ...needs, asks: ['Signoff cannot tell what it would touch'] };
  const path = resolvePath(file_path, cwd);
  const kind = tool === 'file.read' ? 'read' : 'write';
  if (!isInside(path, resolvePath(folder, '/')))
    return { ...needs, permissions: [{ kind, folder: parentOf(path) }] };
  return kind === 'read' ? needs : { ...needs, permissions: [{ kind: 'work' }] };
}
