import { baseName, wordsOf } from '../text.ts';
import type { Context } from './context.ts';

/** What a script or a task does cannot be seen, but one that is called `deploy` is taken at its word. */
const VERBS = wordsOf(`deploy redeploy publish release ship submit upload push send
  promote provision rollout rollback notify announce broadcast refund payout
  destroy delete drop wipe purge nuke flush truncate teardown erase terminate revoke changepassword`);

/** So is one that is aimed at a place that people rely on, unless it only builds or starts the code for it. */
const STAGES = wordsOf('prod production prd staging mainnet');
const STARTS = wordsOf('start serve preview precompile webpack');

/** A word from each side asks too, as in `db:reset` and `make reset-db`. */
const PAIRS = [
  [
    'db database ecto flyway goose dbmate liquibase migrate migration',
    'reset clean rollback undo down downgrade fresh refresh zero restore',
  ],
  ['db database migrate seed', 'prod production'],
  ['schema structure', 'load'],
  ['credentials secrets key keys token tokens', 'show edit rotate'],
  ['tf terraform infra k8s kube helm', 'apply up'],
  ['sync copy backup', 's3 gcs bucket remote cdn'],
  ['cleanup clear remove anonymize deactivate suspend', 'users customers accounts orders'],
  ['email mail sms charge bill invite', 'users customers subscribers all'],
].map((sides) => sides.map(wordsOf));

const CHECKS = wordsOf('test tests spec specs check checks lint');
/** Beside one of these, `release` is a kind of build. */
const BUILDS = wordsOf('build builds assemble bundle compile package install');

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

/** Such as `test:unit`. */
export const isCheck = (name: string): boolean => CHECKS.includes(name.split(':', 1)[0] as string);

/** Judges the names of a script or a program and of the tasks that it is given. */
export function judgeNames({ findings }: Context, names: string[]): void {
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
}
