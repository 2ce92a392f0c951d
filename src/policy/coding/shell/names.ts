import { baseName, wordsOf } from '../text.ts';
import type { Context } from './context.ts';
import { lookUp } from './rows.ts';

/** What a script or a task does cannot be seen, but one that is called `deploy` is taken at its word. */
const VERBS = wordsOf(`deploy redeploy publish release ship submit upload push send ssh tunnel ngrok
  promote provision rollout rollback notify announce broadcast refund payout
  destroy delete drop wipe purge nuke flush truncate teardown erase terminate revoke changepassword`);

/** So is one that is aimed at a place that people rely on, unless it only builds or starts the code for it. */
const STAGES = wordsOf('prod production prd staging mainnet remote');
const STARTS = wordsOf('start serve preview precompile webpack');

/** A word from each side asks too, as in `db:reset` and `make reset-db`. */
const PAIRS = [
  [
    'db database ecto flyway goose dbmate liquibase migrate migration',
    'reset clean rollback undo down downgrade fresh refresh zero restore revert redo replant',
  ],
  ['db database migrate seed', 'prod production live'],
  ['schema structure', 'load'],
  ['db', 'setup'],
  ['credentials secrets key keys token tokens', 'show edit rotate generate'],
  ['config settings env', 'show dump print effective'],
  ['tf terraform infra k8s kube helm', 'apply up'],
  ['sync copy backup', 's3 gcs bucket remote cdn'],
  ['cleanup clear remove anonymize deactivate suspend', 'users customers accounts orders'],
  ['clean cleanup clear prune remove', 'data volumes backups uploads'],
  ['install build start', 'remote'],
  ['email mail sms charge bill invite', 'users customers subscribers all'],
].map((sides) => sides.map(wordsOf));

const CHECKS = wordsOf('test tests spec specs check checks lint');
/** Beside one of these, `release` is a kind of build. */
const BUILDS = wordsOf('build builds assemble bundle compile package install');

/** A task is known for work in the folder by one of these words, as in `docs:build`. */
const LOCAL_WORK = [
  ...BUILDS,
  ...STARTS,
  ...wordsOf(`dev develop run runner runserver watch debug rebuild prebuild postbuild postinstall clean distclean mostlyclean
  typecheck types typegen format fmt fix style tidy vet verify validate analyze analyse audit doctor clippy spotless ci precommit qa
  e2e unit integration smoke coverage cov cover bench benchmark benchmarks fuzz snapshot snapshots stories storybook
  generate gen codegen scaffold make new init setup bootstrap prepare configure deps dependencies dependency requirements
  migrate migration migrations makemigrations showmigrations sqlmigrate seed fixtures loaddata collectstatic startapp
  makemessages compilemessages extract render minify optimize transpile pack dist jar war javadoc
  reformat autoformat realclean cleanall testall regress regression profile asan ubsan tsan memcheck sanitize autogen
  sim simulate simulation solve synth plot prove venv defconfig olddefconfig oldconfig tinyconfig allnoconfig help version list routes tasks graph affected train eval evaluate changelog sitemap`),
];
/** Or by having no word but these, which could also be what a task sends or deletes. */
const LOCAL_THINGS =
  wordsOf(`all default world main app api web server client frontend backend local lib libs static shared bin
  docs doc html pdf man book site example examples demo assets css js ts wasm icons proto protos schema mocks i18n
  docker compose image up down stop restart logs status ps db create upgrade show info about stats size report
  projects wrapper classes modules vendor tools config depend opt g s phx ecto credo dialyzer
  cy cypress open ios android desktop mobile ui core cli worker parser kernel
  bz z vmlinux dtbs headers iso initramfs rootfs obj objs objects binary binaries shaders bindings stubs grammar lexer
  paper thesis slides figures plots notebooks proof proofs solver tags locales translations licenses fonts sprites styles
  scripts studio playground native linux macos windows x arm amd`);

/** `app:uploadArchives` is app, upload and archives. A name that only checks something, such as `test:upload`, has none. */
function wordsInName(name: string): string[] {
  const words = wordsOf(
    baseName(name)
      .replace(/(?<=[a-z])(?=[A-Z])|(?!(?<=\b[sS])3|(?<=\bk)8)[^A-Za-z]/g, ' ')
      .toLowerCase(),
  );
  const checks = words.findIndex((word) => CHECKS.includes(word));
  // `deploy:test` deploys to a place called test.
  if (checks >= 0 && !words.includes('and') && !(words[0] === 'deploy' && /^\w+[:-]test$/.test(name)))
    return [];
  return words.some((word) => BUILDS.includes(word)) ? words.filter((word) => word !== 'release') : words;
}

/** Such as `run_tests.sh` or `docs:build`. */
export function namesLocalWork(name: string): boolean {
  const words = wordsInName(name);
  return (
    (words.length === 0 && /[a-z]/i.test(baseName(name))) ||
    [name, ...words].some((word) => LOCAL_WORK.includes(word))
  );
}

export function isLocalTask(name: string): boolean {
  const tool = lookUp(name.split(':', 1)[0] as string, [], {});
  return (
    namesLocalWork(name) ||
    (tool?.effect === 'runs' && !/^(tasks?|command)$/.test(tool.runner ?? '')) ||
    wordsInName(name).every((word) => LOCAL_THINGS.includes(word))
  );
}

/** Such as `test:unit`. */
export const isCheck = (name: string): boolean => CHECKS.includes(name.split(':', 1)[0] as string);

/** Judges the names of a script or a program and of the tasks that it is given. True if they ask. */
export function judgeNames({ findings }: Context, names: string[]): boolean {
  const words = new Set(names.flatMap(wordsInName));
  const found = (among: string[]) => among.find((word) => words.has(word));
  const stage = found([...BUILDS, ...STARTS]) ? undefined : found(STAGES);
  // These mean little as part of a longer name, as in `live-server`.
  const whole = names.map((name) => /^(?:--)?(live|reset)(?:\.sh)?$/.exec(baseName(name))?.[1]).find(Boolean);
  const called =
    found(VERBS) ??
    PAIRS.map((sides) => sides.map(found))
      .find((pair) => pair.every(Boolean))
      ?.join(' ') ??
    stage ??
    whole;
  if (called) findings.ask(`it runs something called “${called}”`);
  return called !== undefined;
}
