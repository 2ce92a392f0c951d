import { isInside, isWindows, parentOf, resolvePath } from '../paths.ts';
import { covers, isTopFolder, type Permission } from './permissions.ts';
import * as sensitive from './sensitive.ts';
import { baseName, hasWildcard, isUnknown, mayMatch } from './text.ts';

/** `list` sees only names. `use` is whatever a program may do with a path that it is given. `clear` removes a whole tree. */
export type Access = 'list' | 'read' | 'use' | 'write' | 'remove' | 'clear';

export const UNCLEAR_PATH = 'it uses a path that is known only once it runs';
const SECRET = 'it touches a file that may hold a secret';

/** Stands for a file or folder that the command itself has just made. */
export const MADE_BY_MKTEMP = '/tmp/tmp.XXXXXX';

const MOST_STEPS = 10_000;

export class TooIntricate extends Error {}

/** What has been found so far in one call. */
export class Findings {
  readonly asks = new Set<string>();
  readonly commands: string[][] = [];
  readonly paths = new Set<string>();
  /** The text that the command itself puts in files, which it may go on to run. */
  readonly written = new Map<string, string>();
  /** The folders that a `cd -` may go back to. */
  readonly visited: string[] = [];
  readonly downloaded = new Set<string>();
  permissions: Permission[] = [];
  opensInput = false;
  /** On many disks, case does not tell names apart. */
  readonly #anyCase: Map<string, string>;
  #steps = 0;

  constructor(
    readonly folder: string,
    /** Where each link leads, as the hook saw it. */
    readonly links: ReadonlyMap<string, string>,
  ) {
    this.#anyCase = new Map([...links].map(([link, target]) => [link.toLowerCase(), target]));
  }

  /** Bounds the work that one call can cause. */
  spend(steps = 1): void {
    this.#steps += steps;
    if (this.#steps > MOST_STEPS) throw new TooIntricate();
  }

  ask(why: string): void {
    this.asks.add(why);
  }

  wrote(path: string, text: string): void {
    if (!isUnknown(text)) this.written.set(path, `${this.written.get(path) ?? ''}\n${text}`);
  }

  need(permission: Permission): void {
    this.spend(this.permissions.length);
    if (this.permissions.some((other) => covers(other, permission))) return;
    this.permissions = [...this.permissions.filter((other) => !covers(permission, other)), permission];
  }

  /** Every place that a path may lead to. With a wildcard, that includes what lies behind each link that it matches. */
  resolve(written: string, from: string, depth = 0): string[] {
    this.spend(1 + (written.length + from.length) / 40);
    const behind: string[] = [];
    const follow = (step: string) => this.links.get(step) ?? this.#anyCase.get(step.toLowerCase());
    const path = resolvePath(this.#native(written), from, this.links.size > 0 ? follow : undefined);
    if (hasWildcard(path)) {
      const steps = path.split('/');
      this.spend(this.links.size / 10);
      for (const [link, target] of this.links) {
        const names = link.split('/');
        const deep = steps.indexOf('**');
        // `**` stands for any number of folders.
        const wanted = (at: number) =>
          deep < 0 || at < deep ? steps[at] : at === names.length - 1 ? steps.at(-1) : '*';
        if (!names.every((name, at) => mayMatch(wanted(at) ?? '', name))) continue;
        if (depth > 8) throw new TooIntricate();
        behind.push(
          ...this.resolve(
            ['.', ...(deep < 0 || names.length <= deep ? steps.slice(names.length) : [])].join('/'),
            target,
            depth + 1,
          ),
        );
      }
    }
    return [path, ...behind];
  }

  touch(access: Access, written: string, from: string, isFolder = false): void {
    const named = resolvePath(this.#native(written), from);
    // What follows a wildcard that matches a link is not where it seems to be.
    if (isUnknown(written + named) || /^[^*?[]*[*?[].*\/\.\.(\/|$)/s.test(written)) {
      this.ask(UNCLEAR_PATH);
      return;
    }
    if (sensitive.isStream(named)) return;
    this.guard(access, named);
    // Some programs take `link/..` to be where the link is.
    const textual = /[^./][./]*\/\.\.(\/|$)/.test(written) && !written.startsWith('~') ? [named] : [];
    for (const path of [...this.resolve(written, from), ...textual]) {
      this.paths.add(path);
      if (path !== named) this.guard(access, path);
      this.#permit(access, path, isFolder || /(^|\/)\.{0,2}$/.test(written));
    }
  }

  /** Asks if the path is one that no grant covers. */
  guard(access: Access, path: string): void {
    const inside = isInside(path, this.folder);
    const below = inside ? path.slice(this.folder.length) : path;
    if (access === 'list' ? sensitive.isInSecretFolder(path) : sensitive.isSecret(path, below))
      this.ask(SECRET);
    if (access === 'list' || (access === 'read' && inside)) return;
    if (sensitive.isGateSetting(path)) this.ask('it touches the settings of Signoff or of the coding agent');
    if (access === 'read' || (access === 'use' && sensitive.isInstalled(path))) return;
    if (sensitive.isSystemSetting(path)) this.ask('it changes the settings of the computer or of an account');
    if (sensitive.isGitData(path)) this.ask('it changes Git’s own files');
    if (access !== 'remove' && access !== 'clear') return;
    // A web framework's folder may be called `[id]`.
    const isPattern = /[*?]/.test(below) || hasWildcard(baseName(below));
    const many = access === 'clear' || isPattern || /\.(db|sqlite3?)$/.test(below);
    const temporary =
      isInside(path, MADE_BY_MKTEMP) || (/^(\/private)?(\/var)?\/tmp\/[^/]+$/.test(path) && !many);
    if (!inside && !temporary) this.ask('it deletes files outside the session’s folder');
    if (inside && many && !sensitive.isBuildOutput(below))
      this.ask('it deletes a whole folder, many files or a database');
  }

  /** Git Bash writes `C:\work` as `/c/work`. */
  #native(path: string): string {
    return isWindows(this.folder)
      ? path.replace(/^\/([a-z])(\/|$)/i, (_, drive) => `${drive.toUpperCase()}:/`)
      : path;
  }

  #permit(access: Access, path: string, isFolder: boolean): void {
    const looks = access === 'list' || access === 'read';
    if (isInside(path, this.folder)) {
      if (!looks) this.need({ kind: 'work' });
    } else if (sensitive.isInstalled(path) && (looks || access === 'use')) this.need({ kind: 'work' });
    else {
      const folder = folderOf(path, isFolder);
      const isWhole = isTopFolder(folder) && (path === folder || hasWildcard(path));
      if (isWhole && access !== 'list') this.ask('it reaches across a whole disk or home folder');
      else this.need({ kind: looks ? 'read' : 'write', folder });
    }
  }
}

/** The folder to name in a permission. A name with no extension, right under a top folder, is taken for a folder. */
function folderOf(path: string, isFolder: boolean): string {
  const wildcard = path.search(/[*?[]/);
  if (wildcard >= 0) return parentOf(path.slice(0, wildcard + 1));
  if (isFolder || isTopFolder(path)) return path;
  const parent = parentOf(path);
  return isTopFolder(parent) && !/.\./.test(baseName(path)) ? path : parent;
}
