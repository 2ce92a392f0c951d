/** Paths on any computer, as text. A resolved path has forward slashes, and no `.`, `..` or slash at its end. */

const ROOT = /^(?:[a-z]:|\/\/[^/]+\/[^/]+|~[^/]*|(?=\/))/i;

/** Few systems allow more, and the work of resolving grows with the square of the length. */
const LONGEST_PATH = 4_096;

export const isWindows = (path: string): boolean => /^([a-z]:|\\\\|\/\/[^/])/i.test(path);

/** `/`, a drive, a share, or a home folder written with `~`. Undefined for a relative path. */
function rootOf(path: string, windows: boolean): string | undefined {
  if (windows) return ROOT.exec(path)?.[0];
  return path.startsWith('/') ? '' : /^~[^/]*/.exec(path)?.[0];
}

/** `follow` is asked about each step, and may answer with where a link there leads. It throws if a path is too long. */
export function resolvePath(
  written: string,
  from: string,
  follow: (path: string) => string | undefined = () => undefined,
): string {
  if (Math.max(written.length, from.length) > LONGEST_PATH) throw new RangeError('The path is too long.');
  const windows = isWindows(from) || /^([a-z]:[\\/]|\\\\)/i.test(written);
  const slashed = (path: string) => (windows ? path.replaceAll('\\', '/').replace(/^\/\/[?.]\//, '') : path);
  const own = slashed(written);
  const whole = rootOf(own, windows) === undefined ? `${slashed(from).replace(/\/$/, '')}/${own}` : own;
  const root = rootOf(whole, windows) ?? '';
  let path = follow(root) ?? root;
  for (const step of whole.slice(root.length).split('/')) {
    // Windows drops the dots and spaces that end a name.
    const name = windows && !/^\.+ *$/.test(step) ? step.replace(/(?<![. ])[. ]+$/, '') : step;
    if (name === '' || name === '.') continue;
    if ((windows ? name.trimEnd() : name) === '..') path = parentOf(path).replace(/\/$/, '');
    else path = follow(`${path}/${name}`) ?? `${path}/${name}`;
  }
  return path || '/';
}

/** The folder above a resolved path. Above `~` is some folder whose name is not known, taken to be `/`. */
export function parentOf(path: string): string {
  if (isWindows(path) && rootOf(path, true) === path) return path;
  return path.slice(0, Math.max(0, path.lastIndexOf('/'))) || '/';
}

/** Whether one resolved path is the other, or below it. */
export function isInside(path: string, folder: string): boolean {
  const [inner, outer] = isWindows(folder) ? [path.toLowerCase(), folder.toLowerCase()] : [path, folder];
  return inner === outer || inner.startsWith(outer === '/' ? outer : `${outer}/`);
}
