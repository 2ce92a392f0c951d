import { baseName, hasWildcard, mayMatch, wordsOf } from './text.ts';

/** Files are known by their names. Every name here is in lower case. */
const list = (names: string) => wordsOf(names);

const SECRET_FOLDERS =
  list(`.ssh .aws .azure .gnupg .kube .docker .gcloud .oci .password-store .secrets keychains
  .config/gcloud .config/gh .config/op .config/rclone .config/sops .config/signoff keyrings etc/ssl/private run/secrets`);

const SECRET_FILES =
  list(`.env .env.* .env-* .env_* *.env .envrc .dev.vars .netrc _netrc .npmrc .pypirc .pgpass .my.cnf
  .htpasswd .s3cfg .boto .dockercfg .*_history .claude.json kubeconfig *.kubeconfig client_secret*.json service*account*.json
  id_rsa* id_dsa* id_ecdsa* id_ed25519* ssh_host_*_key secrets.py
  *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx *.tfvars *.tfstate *.tfstate.*`);

const SECRET_PATHS =
  /\/(\.git\/config|etc\/g?shadow-?|proc\/.+\/environ|\.codex\/auth\.json|\.m2\/settings\.xml)$/;

/** The last word of a name such as `db_password.txt`. Many `tokens` are a parser's or a designer's. */
const SECRET_WORD =
  /(^|[-_.])(secrets?|credentials?|creds|passwords?|passwd|token|(api|access|private|secret)[-_]?keys?|(access|api|auth|oauth|refresh)[-_]?tokens)(\.|$)/;

const SOURCE_FILE =
  /\.(c|cc|cpp|cs|css|dart|exs?|go|h|hpp|html|java|[cm]?[jt]sx?|kt|lua|mdx?|php|py|rb|rs|rst|scala|scss|sh|svelte|swift|vue)$/;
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
  if (isInSecretFolder(path) || SECRET_PATHS.test(path.toLowerCase())) return true;
  if (SAMPLE_FILE.test(name)) return false;
  const steps = below.toLowerCase().split('/');
  if (SECRET_FILES.some((pattern) => mayMatch(pattern, name)) || steps.some(aimsAtSecrets)) return true;
  if (SOURCE_FILE.test(name)) return false;
  return (
    SECRET_WORD.test(name.replaceAll('*', '')) || steps.some((step) => /^(secrets|credentials)$/.test(step))
  );
}

export const isSecretVariable = (name: string): boolean =>
  /(^|_)(SECRETS?|TOKEN|PASS|PAT|CREDENTIALS?|DSN|DATABASE_URL)(_|$)|PASSW|APIKEY|._KEY(_ID)?$/.test(name);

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
    /\/\.(bashrc|bash_profile|bash_login|profile|zshrc|zshenv|zprofile|gitconfig)$|\/(docker|podman|containerd)\.sock$/,
    /\/(launchagents|launchdaemons|\.config\/(autostart|systemd|fish|git)|programs\/startup)(\/|$)/,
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
  .turbo .tox .gradle .pytest_cache .mypy_cache .ruff_cache .parcel-cache htmlcov cmakefiles`);

/** What a build or a test makes again, by its path below the session's folder. */
export function isBuildOutput(below: string): boolean {
  const lower = below.toLowerCase();
  if (/\.(o|obj|pyc|class|log|tmp|aux|egg-info|tsbuildinfo)$/.test(lower)) return true;
  return lower.split('/').some((step) => MADE_FOLDERS.includes(step));
}
