import { parentOf } from '../paths.ts';
import { matchesAny } from '../patterns.ts';
import { isTopFolder } from './permissions.ts';
import { baseName, hasWildcard, mayMatch, wordsOf } from './text.ts';

/** Files are known by their names. Every name here is in lower case. */
const list = (names: string) => wordsOf(names);

const SECRET_FOLDERS =
  list(`.ssh .aws .azure .gnupg .kube .docker .gcloud .oci .password-store .secrets keychains
  .config/gcloud .config/gh .config/op .config/rclone .config/sops .config/signoff keyrings etc/ssl/private run/secrets`);

const SECRET_FILES =
  list(`.env .env.* .env-* .env_* *.env .envrc .dev.vars .netrc _netrc .npmrc .pypirc .pgpass .my.cnf
  .htpasswd .s3cfg .boto .dockercfg .*_history .claude.json kubeconfig *.kubeconfig client_secret*.json service*account*.json
  id_rsa* id_dsa* id_ecdsa* id_ed25519* ssh_host_*_key secrets.py wp-config.php local.settings.json *-adminsdk-*.json
  logins.json key4.db cookies.sqlite
  *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx *.tfvars *.tfvars.json *.tfstate *.tfstate.*`);

/** How the whole path ends. */
const SECRET_PATHS =
  list(`.git/config etc/shadow etc/shadow- etc/gshadow etc/gshadow- proc/*/environ .codex/auth.json .m2/settings.xml
  .gradle/gradle.properties .composer/auth.json .config/hub pip/pip.conf default/cookies default/login*data`).map(
    (end) => `*/${end}`,
  );

/** Settings at the top of a home folder, such as `.zshrc`, where people keep their tokens. */
const isHomeSetting = (path: string) =>
  /^\.(\w+rc(\.\w+)?|\w*profile|bash_\w+|zshenv|zlog(in|out))$/.test(baseName(path)) &&
  isTopFolder(parentOf(path));

/** The last word of a name such as `db_password.txt`. Many `tokens` are a parser's or a designer's. */
const SECRET_WORD =
  /(^|[-_.])(secrets?|credentials?|creds|passwords?|passwd|token|(api|access|private|secret)[-_]?keys?|(access|api|auth|oauth|refresh)[-_]?tokens)(\.|$)/;

const SOURCE_ENDINGS =
  list(`c cc cjs cpp cs css cts dart erb ex exs go graphql h haml hbs hpp hs html java js jsx kt lua md mdx
  mjs mts php proto py pyi rb rs rst scala scss sh sol sql svelte svg swift ts tsx twig vue zig`);
const SAMPLE_FILE = /\.(example|sample|template|dist|pub)(\.|$)/;

/** A wildcard aims at secrets if it matches one of the first, and none of the second. */
const TYPICAL_SECRETS =
  list(`.env .env.local .env.production .npmrc .netrc .ssh .aws id_rsa id_ed25519 x.pem x.key x.p12
  x.tfvars credentials credentials.json secrets secrets.json secrets.yaml secrets.yml`);
const TYPICAL_FILES = list('makefile index.json index.yaml index.yml a_b.c');

const aimsAtSecrets = (name: string) =>
  hasWildcard(name) &&
  TYPICAL_SECRETS.some((secret) => mayMatch(name, secret)) &&
  !TYPICAL_FILES.some((file) => mayMatch(name, file));

export function isInSecretFolder(path: string): boolean {
  const lower = `${path.toLowerCase()}/`;
  return SECRET_FOLDERS.some((folder) => lower.includes(`/${folder}/`)) || lower.endsWith('/.config/');
}

/** `below` is the part of the path below the session's folder, whose own name says nothing of its files. */
export function isSecret(path: string, below: string): boolean {
  const name = baseName(below.toLowerCase()).replace(/:.*/, '');
  if (isInSecretFolder(path) || isHomeSetting(path)) return true;
  if (matchesAny(SECRET_PATHS, path.toLowerCase())) return true;
  if (SAMPLE_FILE.test(name)) return false;
  const steps = [...new Set(below.toLowerCase().split('/'))];
  if (matchesAny(SECRET_FILES, name) || steps.some(aimsAtSecrets)) return true;
  if (name.includes('.') && SOURCE_ENDINGS.includes(name.slice(name.lastIndexOf('.') + 1))) return false;
  return (
    SECRET_WORD.test(name.replaceAll('*', '')) || steps.some((step) => /^(secrets|credentials)$/.test(step))
  );
}

export const isSecretVariable = (name: string): boolean =>
  [
    /(^|_)(SECRETS?|TOKEN|PASS|PAT|CREDENTIALS?|DSN|WEBHOOK|CONNECTION_STRING)(_|$)|PASSW|APIKEY/,
    /._(KEY|KEY_ID|PWD|AUTH)$/,
    /(^|_)(DATABASE|DB|POSTGRES|MYSQL|MONGO(DB)?|REDIS|AMQP|BROKER)_UR[LI]$/,
    /_(token|secret|password)$|api_key$/,
  ].some((pattern) => pattern.test(name));

const GATE_FOLDERS = list('.claude .codex .gemini');
const GATE_FILES =
  /\/(signoff\.ya?ml|\.mcp\.json|(etc|programdata|application support)\/(claude-?code|codex|gemini-?cli)(\/.*)?|(state|node_modules)\/signoff(\/.*)?|bin\/signoff)$/;

/** Whatever could remove the hook or change the policy. A host keeps plans, notes and worktrees beside its settings. */
export function isGateSetting(path: string): boolean {
  const lower = path.toLowerCase();
  const steps = lower.split('/');
  const isSettings = (step: string, index: number) =>
    step.startsWith('.') &&
    GATE_FOLDERS.some((folder) => mayMatch(step, folder)) &&
    !/^(plans|projects|worktrees)$/.test(steps[index + 1] ?? '');
  return steps.some(isSettings) || GATE_FILES.test(lower);
}

/** Files that say who may do what, or that run by themselves later. */
export const isSystemSetting = (path: string): boolean =>
  [
    /^(\/private)?\/etc\/(sudoers|passwd|group|hosts|fstab|environment|profile|bash|zsh|cron|ssh|pam\.d|security|systemd|init|rc|ld\.so)/,
    /^\/(dev|proc|sys|boot|var\/spool\/cron|(usr\/)?s?bin|(usr\/)?lib\/systemd|system|[a-z]\/windows)(\/|$)|^[a-z]:\/windows/,
    /\/\.(bashrc|bash_\w+|profile|zshrc|zshenv|zprofile|zlogin|gitconfig)$|\/(docker|podman|containerd)\.sock$/,
    /\/(launchagents|launchdaemons|\.config\/(autostart|systemd|fish|git)|\.local\/bin\/.+|programs\/startup)(\/|$)/,
  ].some((pattern) => pattern.test(path.toLowerCase()));

export const isGitData = (path: string): boolean =>
  /\/\.git(\/|$)/i.test(path) && !/(\.lock|\/info\/exclude)$/.test(path);

/** Installed programs and facts about the computer, which every program that runs there reads. */
export const isInstalled = (path: string): boolean =>
  /^\/((usr\/(local\/)?|opt\/homebrew\/)?(s?bin|lib(64|exec)?|include|share)(\/|$)|etc\/[^/]*(release|version|issue)$|proc\/(cpuinfo|meminfo|version)$)/.test(
    path,
  );

export const isStream = (path: string): boolean =>
  /^\/dev\/(null|zero|u?random|tty|std(in|out|err)|fd\/\d+)$/.test(path);

const MADE_FOLDERS =
  list(`node_modules dist build out target coverage tmp temp obj venv .venv __pycache__ .cache .next .nuxt
  .turbo .tox .gradle .pytest_cache .mypy_cache .ruff_cache .parcel-cache htmlcov cmakefiles _build dist-newstyle
  .coverage .nyc_output .nox .hypothesis .ipynb_checkpoints test-results playwright-report storybook-static
  .svelte-kit .vite .angular .astro .docusaurus .dart_tool .build .stack-work .zig-cache zig-out deriveddata`);

/** What a build or a test makes again, by its path below the session's folder. */
export function isBuildOutput(below: string): boolean {
  const lower = below.toLowerCase();
  if (
    /\.(o|obj|a|so|gcda|gcno|pyc|class|log|tmp|aux|orig|rej|ds_store|egg-info|tsbuildinfo)$|\/cmake-build-/.test(
      lower,
    )
  )
    return true;
  return lower.split('/').some((step) => MADE_FOLDERS.includes(step));
}
