const fs = process.getBuiltinModule('node:fs');
const path = process.getBuiltinModule('node:path');

const MOST = { links: 100, folders: 500 };
/** Folders at the top of a disk that are full of the system's own links. */
const SYSTEM = /^(dev|proc|sys|usr|s?bin|lib\w*)$/;

/**
 * Where each link that a command may name leads, since only this computer can tell. The server parses the command.
 * Here it is only searched for the names in each folder that it may reach, so some links are reported needlessly.
 */
export function linksIn(command: string, cwd: string): Record<string, string> | string | undefined {
  // On Windows, a backslash may be an escape or part of a path.
  const readings = new Set([command, command.replaceAll(path.sep, '/')]);
  const text = [...readings]
    .join('\n')
    .replace(/\\\n|["'\\]/g, '')
    .toLowerCase();
  const names = new Set(text.split(/[\s/;&|<>()`=:,{}@$]+/));
  const wildcards = [
    ...new Set(text.replace(/\$\{?\w+\}?|\{[^{}\s]*\}|\[[^[\]\s]*\]|\?/g, '*').split(/[\s/;&|<>()`=]+/)),
  ]
    .filter((word) => word.includes('*'))
    .map((word) => ({ start: word.slice(0, word.indexOf('*')), end: word.slice(word.lastIndexOf('*') + 1) }));
  const links: Record<string, string> = {};
  const folders = new Set([cwd]);
  const top = path.parse(cwd).root;
  if (/(^|[\s=<>])\/\w/.test(text)) folders.add(top);
  if (names.has('..')) for (let up = cwd; up !== top; up = path.dirname(up)) folders.add(path.dirname(up));
  if (names.has('~') || /\$\{?home\b/.test(text)) {
    links['~'] = leadsTo(process.getBuiltinModule('node:os').homedir());
    folders.add(links['~']);
  }
  const throughAny = /\*\/|\bfind\b/.test(text) ? new Set([cwd]) : new Set();

  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      if (entry.isFile()) continue;
      const name = entry.name.toLowerCase();
      if (folder === top && (SYSTEM.test(name) || !text.includes(`/${name}`))) continue;
      const isNamed = names.has(name) || (/[^\w.-]/.test(name) && text.includes(name));
      const isLink = entry.isSymbolicLink();
      const matches =
        isLink && wildcards.some(({ start, end }) => name.startsWith(start) && name.endsWith(end));
      const file = path.join(folder, entry.name);
      const target = isLink && (isNamed || matches) ? leadsTo(file) : file;
      // A package manager's many links to folders of the same name change nothing.
      const isSame = !isNamed && target.startsWith(cwd + path.sep) && path.basename(target) === entry.name;
      if (target !== file && !isSame) links[file] = target;
      if (isNamed || (throughAny.has(folder) && !isLink && !/^(\.|node_modules$)/.test(name)))
        folders.add(target);
    }
    if (folders.size > MOST.folders || Object.keys(links).length > MOST.links) return 'too many to follow';
  }
  return Object.keys(links).length > 0 ? links : undefined;
}

function entriesOf(folder: string) {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** A link to nothing still says where a write would create a file. */
function leadsTo(file: string, hops = 0): string {
  if (fs.existsSync(file)) return fs.realpathSync.native(file);
  if (hops > 40) return file;
  const parent = leadsTo(path.dirname(file), hops + 1);
  const here = path.join(parent, path.basename(file));
  const isLink = entriesOf(parent).some(
    (entry) => entry.name === path.basename(file) && entry.isSymbolicLink(),
  );
  return isLink ? leadsTo(path.resolve(parent, fs.readlinkSync(here)), hops + 1) : here;
}
