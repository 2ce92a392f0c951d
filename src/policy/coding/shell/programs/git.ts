import { isUnknown, isVague, UNKNOWN } from '../../text.ts';
import { child, handlers, type Invocation, touch, UNCLEAR_COMMAND, works } from '../context.ts';
import { byTable } from '../effects.ts';
import { readOptions } from '../options.ts';
import { isOption, lookUp } from '../rows.ts';
import { judgeDiff } from './files.ts';
import { judgeUrl } from './network.ts';

/** Any other setting may name a command, an alias or a place to push to. */
const PLAIN_SETTING =
  /^((user|color|advice|init|pull|log|i18n)\.[\w.]+|safe\.directory|commit\.gpgsign|core\.(autocrlf|quotepath|filemode))(=|$)|^core\.(pager|editor)=(cat|true)?$/i;
const SETTING = 'it gives Git a setting that may change what its commands do';

/** Options whose value is a message or a pattern, and no path. */
const TEXT_OPTION = /^(-[a-z]*m|-[SGe]|--(message|grep|author|format|pretty|exclude))$/;

function git(outer: Invocation): string | undefined {
  const globals = readOptions(outer.args, '-C -c --git-dir --work-tree --namespace', true);
  const [verb = 'status', ...given] = globals.operands;
  const call = globals.values('-C').reduce((parent, folder) => child(parent, folder), outer);
  const { findings } = call;
  touch(call, 'use', globals.values('--work-tree'), true);
  touch(call, 'use', globals.values('--git-dir'), true);
  if (
    globals.has('--exec-path --config-env') ||
    !globals.values('-c').every((one) => PLAIN_SETTING.test(one))
  )
    findings.ask(SETTING);

  const carriesText = /^(commit|log|tag|stash|merge|grep|notes)$/.test(verb);
  const isText = (arg: string, at: number) =>
    carriesText &&
    ((TEXT_OPTION.test(given[at - 1] ?? '') && !isOption(arg)) ||
      /^--(message|grep|format|pretty)=|^-m./.test(arg));
  const args = given.filter((arg, at) => !isText(arg, at));
  const { operands, has } = readOptions(args);

  if (lookUp('git', [verb, ...args], call.own)?.own) byTable({ ...call, args: [verb, ...args] });
  else if (/^(clone|fetch|pull|ls-remote)$/.test(verb)) download(call, verb, args);
  else if (verb === 'config') configure(call, args);
  else if (verb === 'checkout' && discardsChanges(args))
    findings.ask('git checkout may name files here, and discard their changes');
  else if (verb === 'bisect' && args[0] === 'run') {
    works(call);
    call.run(child(call), args.slice(1));
  } else if (verb === 'rm' && has('-r') && !has('--cached')) touch(call, 'clear', operands);
  else if (/^(remote (add|set-url|rename|remove|rm)|submodule set-url)$/.test(`${verb} ${operands[0]}`))
    findings.ask(`git ${verb} changes where work is fetched from and pushed to`);
  else {
    const pattern = verb === 'grep' && !has('-e -f') ? operands[0] : undefined;
    // `HEAD:.env` names a file, and `:!x` leaves one out.
    const paths = args
      .filter((arg) => arg !== pattern && !/^:[!^(]/.test(arg))
      .map((arg) => (isOption(arg) || arg.includes('://') ? arg : arg.replace(/^[^:]*:(?=.)/, '')));
    byTable({ ...call, args: [verb, ...paths] });
  }
  if (verb === 'apply') judgeDiff(call);
  return outputOf(verb, given, findings.folder);
}

/** `HEAD` stands for any commit or branch, and `*` for any files of the repository. */
function outputOf(verb: string, args: string[], folder: string): string {
  const { operands, has } = readOptions(args);
  if (verb === 'rev-parse' && has('--show-toplevel')) return folder;
  if (/^(rev-parse|merge-base|branch|describe)$/.test(verb))
    return operands.some((arg) => /^\.|\.\./.test(arg)) || has('--git-dir --format') ? UNKNOWN : 'HEAD';
  if (verb === 'ls-files') return operands.join('\n') || '*';
  if (has('--name-only') || (verb === 'grep' && has('-l --files-with-matches'))) return '*';
  const onlyHashes = args.some((arg) => /^--(format=|pretty=(format:)?)%h$/i.test(arg));
  return verb === 'log' && onlyHashes && !has('-p --patch') ? 'HEAD' : UNKNOWN;
}

/** Names that branches and commits often have, and folders seldom. */
const USUAL_REVISIONS = [
  /^(-|main|master|trunk|dev|develop|development|next|stable|staging|production|gh-pages|(\w+_)?HEAD)([~^]\d*)*$/,
  /^([\da-f]{7,40}([~^]\d*)*|v?\d+\.\d.*|tags\/.+)$/,
  /^(origin|upstream|feat|feature|fix|bug|bugfix|hotfix|chore|refactor|release|wip|pr|issue|add|update|claude|codex)[-_/]./,
  /^(\w+\/)?([A-Za-z]+-\d+(-[\w-]+)?|\w+(-\w+){2,})$/,
];
/** Names that files and folders often have. */
const USUAL_PATH = /^(src|lib|app|apps|packages|internal|pkg|cmd|tests|docs)\/|\/$|\.(?!x$)[a-z]\w*$/i;

/** Only the repository can tell a branch from a path, so a name that is not plainly a branch's is taken for a path. */
function discardsChanges(args: string[]): boolean {
  const { operands, has } = readOptions(args, '-b -B --orphan');
  const isRevision = (word: string) =>
    !isVague(word) && !USUAL_PATH.test(word) && USUAL_REVISIONS.some((usual) => usual.test(word));
  if (args.includes('--') || has('-p --patch --pathspec-from-file') || operands.length > 1) return true;
  // Git takes no path beside these options.
  return operands.some(isVague) || (!has('-b --orphan --detach -t --track') && !operands.every(isRevision));
}

function download(call: Invocation, verb: string, args: string[]): void {
  const { operands, has } = readOptions(args, '-b --branch --depth -o --origin -j --jobs --filter');
  const [source = 'origin', target] = operands;
  if (
    has('--upload-pack --config --template --exec') ||
    (verb === 'clone' && has('-u -c')) ||
    source.includes('::')
  )
    call.findings.ask(SETTING);
  const overwrites = operands
    .slice(1)
    .some(
      (spec) => /:(?!refs\/remotes\/)./.test(spec) && (spec.startsWith('+') || has('-f --force -p --prune')),
    );
  if (verb !== 'clone' && (overwrites || has('-P') || args.includes('--prune-tags')))
    call.findings.ask(`git ${verb} may overwrite or delete local branches or tags`);
  if (isVague(source)) call.findings.ask(UNCLEAR_COMMAND);
  else if (source.includes(':'))
    judgeUrl(call, source.includes('://') ? source : `ssh://${source.replace(':', '/')}`);
  else if (verb === 'clone' || /^[./~]/.test(source)) touch(call, 'read', [source], true);
  // The address is in the repository's settings, which take a person to change.
  else call.findings.need({ kind: 'fetch', host: `the Git remote ${source}` });
  if (verb === 'clone' && target) touch(call, 'write', [target], true);
  else if (verb !== 'ls-remote') works(call);
}

function configure(call: Invocation, args: string[]): void {
  const { operands, has } = readOptions(args);
  const [key = '', value] = /^(get|set)$/.test(operands[0] ?? '') ? operands.slice(1) : operands;
  const changes =
    value !== undefined || operands[0] === 'edit' || has('--unset --unset-all --remove-section -e --edit');
  const isPlain = PLAIN_SETTING.test(key) && !has('-f --file -e --edit');
  if (!changes) {
    // `git remote -v` shows these too.
    const isAddress = /^(remote|branch)\.[\w.-]+$/.test(key) && !has('-f --file');
    if (!isPlain && !isAddress) call.findings.ask('git config may show a login');
  } else if (!isPlain) call.findings.ask(SETTING);
  else if (has('--global --system')) call.findings.ask('it changes Git’s settings for every repository');
  else works(call);
}

/** What GitHub's CLI only shows or downloads is a fetch. */
function gh(call: Invocation): void {
  const [topic = '', verb = '', ...rest] = call.args;
  const { operands, hasOnly } = readOptions(call.args.slice(1), '-q --jq -t --template');
  const shows =
    /^(pr|issue|run|repo|release|workflow|label)$/.test(topic) &&
    /^(view|list|diff|checks|status|watch)$/.test(verb);
  // Any field makes the request a POST.
  const gets =
    topic === 'api' &&
    hasOnly('-q --jq -t --template --paginate --slurp -i --include') &&
    operands.every((path) => !isUnknown(path) && !path.includes('://'));
  const checksOut =
    topic === 'pr' && verb === 'checkout' && !rest.some((arg) => isOption(arg) || isUnknown(arg));
  if (shows || gets || checksOut || topic === 'search' || call.args.join(' ') === 'auth status')
    call.findings.need({ kind: 'fetch', host: 'github.com' });
  else byTable(call);
  if (checksOut) works(call);
}

export const GIT = handlers({ git, gh });
