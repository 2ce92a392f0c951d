import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { isInside, isWindows, parentOf, resolvePath } from './paths.ts';

/** Where relative paths are taken to start. It is deep, so that `..` leaves it as it would leave any folder. */
const SOMEWHERE = '/\0'.repeat(64);

/**
 * `path.inside(folder)` in a condition. It throws where the answer depends on who opens the path, so that the
 * condition cannot be evaluated: an allow rule is then skipped, and any other applies.
 */
export function inside(path: string, folder: string): boolean {
  const isRelative = (text: string) => !/^([/\\]|[a-z]:)/i.test(text);
  if (
    path.includes('\0') ||
    folder === '' ||
    isRelative(path) !== isRelative(folder) ||
    /^[~\s]|^\w{2,}:\/|^[a-z]:(?![\\/])/i.test(path)
  )
    throw new Error('The path may start anywhere.');
  const from = isWindows(folder) ? folder : SOMEWHERE;
  const decoded = path.replace(/%2e/gi, '.').replace(/%2f|%5c/gi, '/');
  const answers = [path, path.replaceAll('\\', '/'), decoded].map((reading) =>
    isInside(resolvePath(reading, from), resolvePath(folder, SOMEWHERE)),
  );
  // An MCP server that Signoff starts has its files on this computer, where links can be seen.
  if (!isRelative(folder) && !/^[\\/]{2}/.test(folder) && !/^[\\/]{2}/.test(path) && existsSync(folder))
    answers.push(isInside(withLinksFollowed(path), withLinksFollowed(folder)));
  if (answers.some((answer) => answer !== answers[0])) throw new Error('The path can be read in two ways.');
  return answers[0] as boolean;
}

/** It throws at a link to nothing. */
function withLinksFollowed(path: string): string {
  return resolvePath(path, '/', (step) => {
    const isLink =
      step !== '' &&
      existsSync(parentOf(step)) &&
      lstatSync(step, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? resolvePath(realpathSync.native(step), '/') : undefined;
  });
}
