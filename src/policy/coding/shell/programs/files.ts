import { isInside } from '../../../paths.ts';
import { judgePatch } from '../../file-tools.ts';
import { baseName, hasWildcard, isUnknown, looksLikeFile } from '../../text.ts';
import {
  child,
  handlers,
  type Invocation,
  installs,
  placesOf,
  touch,
  UNCLEAR_COMMAND,
  works,
} from '../context.ts';
import { byTable } from '../effects.ts';
import { readOptions } from '../options.ts';

function copy(call: Invocation): void {
  const valued =
    call.name === 'rsync'
      ? '-e --exclude --include'
      : `-t --target-directory -S${call.name === 'install' ? ' -m -o -g' : ''}`;
  const { operands, values, has } = readOptions(call.args, valued);
  const [named] = call.name === 'rsync' ? [] : values('-t --target-directory');
  const alone = call.name === 'ln' && operands.length === 1;
  const target = named ?? (alone ? '.' : operands.at(-1));
  const sources = named || alone ? operands : operands.slice(0, -1);
  if (target === undefined) return;
  // Through a link, what it leads to can be changed too.
  const links = call.name === 'ln' || (call.name === 'cp' && has('-s -l --symbolic-link --link'));
  touch(call, links ? 'use' : 'read', sources);
  if (call.name === 'mv') touch(call, target === '/dev/null' ? 'clear' : 'write', sources);
  const moved = call.name === 'mv' ? sources.flatMap((path) => placesOf(call, path)) : [];
  if (moved.some((path) => isInside(call.findings.folder, path)))
    call.findings.ask('it moves the session’s whole folder');
  const isOwn = (path: string) =>
    placesOf(call, path).every((place) => isInside(place, call.findings.folder));
  // To the project, a folder that is moved out of it is gone.
  if (call.name === 'mv' && !isOwn(target))
    touch(
      call,
      'clear',
      sources.filter((path) => isOwn(path) && (hasWildcard(path) || !looksLikeFile(path))),
    );
  if (sources.includes('/dev/null')) call.findings.ask(`${call.name} from /dev/null empties a file`);
  if (call.name === 'install' && (has('-o -g') || values('-m').some(givesRights))) call.findings.ask(RIGHTS);
  const isFolder = named !== undefined || sources.length > 1 || /(^|\/)\.{0,2}$|^~$/.test(target);
  touch(
    call,
    'write',
    isFolder ? sources.map((source) => `${target}/${baseName(source.replace(/\/$/, ''))}`) : [target],
  );
}

const RIGHTS = 'it lets every user change or run a file with its owner’s rights';
const givesRights = (mode: string) =>
  isUnknown(mode) || /^0?[2-7]\d{3}$|^\d*[2367]$|[+=][rwx]*s|[ao][ugoa]{0,3}[+=][rx]*w/.test(mode);

function tar(call: Invocation): void {
  const [first = '', ...rest] = call.args;
  const { operands, values, has } = readOptions(
    [first.replace(/^(?!-)/, '-'), ...rest],
    '-f --file -C --directory --exclude -T -X',
  );
  const inner = child(call, values('-C --directory').at(-1));
  const archives = values('-f --file');
  if (
    has(
      '-I -F -P -T --to-command --checkpoint-action --use-compress-program --rsh-command --absolute-names --files-from',
    ) ||
    archives.some((file) => /^[^/]{2,}:/.test(file))
  )
    call.findings.ask('tar has an option that may run a command or reach any file');
  const creates = has('-c -r -u --create --append --update --delete');
  touch(call, creates ? 'write' : 'read', archives);
  if (creates) touch(inner, has('--remove-files') ? 'clear' : 'read', operands);
  else if (!has('-t --list')) touch(inner, 'write', ['.', ...operands]);
}

/** A folder may be called `three.js`, but hardly one of these. */
const NO_FOLDER = /\w\.(json|lock|ya?ml|txt|csv|zip|tar|t?gz)$/;

/** The files that a diff changes, where the command itself holds its text. */
export function judgeDiff(call: Invocation): void {
  for (const [, ...paths] of call.input.text.matchAll(
    /^--- (?:a\/)?(\S+)(?:[\t ].*)?\r?\n\+\+\+ (?:b\/)?(\S+)/gm,
  ))
    touch(call, 'write', paths);
}

/** Programs that copy, move and delete. */
export const FILES = handlers({
  'rm|unlink|rimraf|trash'(call) {
    const { operands, has } = readOptions(call.args);
    const recursive = has('-r -R --recursive') || /^(rimraf|trash)$/.test(call.name);
    for (const path of operands) touch(call, recursive && !NO_FOLDER.test(path) ? 'clear' : 'remove', [path]);
  },
  'cp|mv|ln|install': copy,
  rsync(call) {
    const { operands, has } = readOptions(call.args, '--exclude --include');
    if (operands.some((path) => /^[^/]*:/.test(path)) || has('-e --rsh'))
      call.findings.ask('rsync acts on another computer');
    else if (call.args.some((arg) => /^--(del|remove)/.test(arg)))
      call.findings.ask('rsync --delete can destroy work');
    else copy(call);
  },
  mkdir: (call) => touch(call, 'write', readOptions(call.args, '-m --mode').operands, true),
  chmod(call) {
    const [mode = '', ...paths] = call.args.filter((arg) => !/^-(-|[Rfvc]+$)/.test(arg));
    if (givesRights(mode) || /^0+$/.test(mode))
      call.findings.ask(/^0+$/.test(mode) ? 'chmod takes away all access to a file' : RIGHTS);
    touch(call, 'write', paths);
  },
  tee(call) {
    const { operands } = readOptions(call.args);
    touch(call, 'write', operands);
    for (const path of operands.flatMap((file) => placesOf(call, file)))
      call.findings.wrote(path, call.input.text);
    return call.input.text;
  },
  dd(call) {
    const named = (key: string) =>
      call.args.filter((arg) => arg.startsWith(key)).map((arg) => arg.slice(key.length));
    if (call.args.some(isUnknown)) call.findings.ask(UNCLEAR_COMMAND);
    if (named('if=').some((file) => /^\/dev\/(?!std)/.test(file)) && named('of=').length > 0)
      call.findings.ask('dd from a device can destroy work');
    touch(call, 'read', named('if='));
    touch(call, 'write', named('of='));
  },
  tar,
  patch(call) {
    byTable(call);
    judgeDiff(call);
  },
  zip(call) {
    const { operands, has } = readOptions(call.args, '-x -P');
    if (has('-T --unzip-command')) call.findings.ask(UNCLEAR_COMMAND);
    touch(call, 'write', operands.slice(0, 1));
    touch(call, has('-m --move') ? 'clear' : 'read', operands.slice(1));
  },
  unzip(call) {
    const { operands, values, has } = readOptions(call.args, '-d -P');
    touch(call, 'read', operands);
    if (!has('-l -t -p')) touch(call, 'write', [values('-d').at(-1) ?? '.'], true);
  },
  'apply_patch|applypatch'(call) {
    for (const from of call.scope.folders) judgePatch(call.findings, call.args[0] ?? call.input.text, from);
  },
  ps(call) {
    if (call.args.some((arg) => /^[auxw]*e[auxw]*$|^-\w*E/.test(arg)))
      call.findings.ask('ps would show environments, which may hold secrets');
    works(call);
  },
  yarn: (call) => (call.args.every((arg) => arg.startsWith('-')) ? installs(call) : byTable(call)),
});
