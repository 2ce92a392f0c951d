import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readEnvFile } from './env-file.ts';
import { ConfigError } from './errors.ts';
import type { Env } from './expand.ts';
import { type ProxySettings, proxyIn, proxyUrls } from './proxy.ts';
import { url } from './schema/primitives.ts';
import { passwordIn } from './secrets.ts';

export type { Env };

const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'] as const;

export interface SlackSettings {
  botToken: string;
  appToken?: string;
  signingSecret?: string;
  apiUrl?: string;
  proxy?: ProxySettings;
}

export interface TeamsSettings {
  appId: string;
  /** Exactly one of these three is set. */
  appPassword?: string;
  /** The path of a PEM file that holds a certificate and its private key. */
  appCertificate?: string;
  managedIdentity?: boolean;
  tenantId: string;
  loginUrl?: string;
  openIdUrl?: string;
  serviceHosts?: string[];
  proxy?: ProxySettings;
}

export interface Settings {
  configPath: string;
  databaseUrl?: string;
  dataDir: string;
  host: string;
  port: number;
  adminKey?: string;
  auditKey?: string;
  /** Signs the audit chain. */
  ledgerKey?: string;
  logLevel: (typeof LOG_LEVELS)[number];
  slack?: SlackSettings;
  teams?: TeamsSettings;
  secrets: string[];
}

const SECRET_NAMES = [
  'SIGNOFF_ADMIN_KEY',
  'SIGNOFF_AUDIT_KEY',
  'SIGNOFF_LEDGER_KEY',
  'SLACK_BOT_TOKEN',
  'SLACK_APP_TOKEN',
  'SLACK_SIGNING_SECRET',
  'TEAMS_APP_PASSWORD',
];

/** The process's environment over the folder's `.env`, if it has one. `process.env` is left as it is. */
export function loadEnv(folder: string): Env {
  const path = join(folder, '.env');
  if (!existsSync(path)) return { ...process.env };
  const written = readEnvFile(path);
  const set = Object.entries(process.env).filter(([name, value]) => value || !(name in written));
  return { ...written, ...Object.fromEntries(set) };
}

export const configPathIn = (env: Env): string => env.SIGNOFF_CONFIG?.trim() || 'signoff.yaml';

export function secretSettings(env: Env): string[] {
  const passwords = [env.DATABASE_URL, ...proxyUrls(env)].map((one) => passwordIn(one));
  return [...SECRET_NAMES.map((name) => env[name]), ...passwords].flatMap((value) => value?.trim() || []);
}

interface Reader {
  text(name: string): string | undefined;
  url(name: string): string | undefined;
  refuse(problem: string): undefined;
}

/** Empty values count as unset. No message quotes a value. */
export function readSettings(env: Env): Settings {
  const problems: string[] = [];
  const read: Reader = {
    text: (name) => env[name]?.trim() || undefined,
    url(name) {
      const value = read.text(name);
      const issue = url.optional().safeParse(value).error?.issues[0];
      return issue ? read.refuse(`${name}: ${issue.message}`) : value;
    },
    refuse: (problem) => void problems.push(problem),
  };

  const port = read.text('PORT') ?? '3000';
  if (!/^\d+$/.test(port) || Number(port) > 65_535) read.refuse('PORT must be a number from 0 to 65535');
  const level = read.text('SIGNOFF_LOG_LEVEL')?.toLowerCase() ?? 'info';
  const logLevel = LOG_LEVELS.find((known) => known === level);
  if (!logLevel) read.refuse(`SIGNOFF_LOG_LEVEL must be one of ${LOG_LEVELS.join(', ')}`);
  const databaseUrl = read.text('DATABASE_URL');
  if (databaseUrl && !/^postgres(ql)?:\/\//.test(databaseUrl))
    read.refuse('DATABASE_URL must start with postgres://');
  const adminKey = read.text('SIGNOFF_ADMIN_KEY');
  const auditKey = read.text('SIGNOFF_AUDIT_KEY');
  if (adminKey && adminKey === auditKey) {
    read.refuse('SIGNOFF_AUDIT_KEY must differ from SIGNOFF_ADMIN_KEY, or auditors could stop work');
  }

  const proxy = proxyIn(env);
  const settings = {
    configPath: configPathIn(env),
    databaseUrl,
    dataDir: read.text('SIGNOFF_DATA_DIR') ?? '.signoff',
    host: read.text('HOST') ?? '127.0.0.1',
    port: Number(port),
    adminKey,
    auditKey,
    ledgerKey: read.text('SIGNOFF_LEDGER_KEY'),
    logLevel: logLevel ?? 'info',
    slack: slackSettings(read, proxy),
    teams: teamsSettings(read, proxy),
    secrets: secretSettings(env),
  };
  if (problems.length > 0) throw new ConfigError(problems);
  return settings;
}

function slackSettings(read: Reader, proxy: ProxySettings | undefined): SlackSettings | undefined {
  const botToken = read.text('SLACK_BOT_TOKEN');
  const appToken = read.text('SLACK_APP_TOKEN');
  const signingSecret = read.text('SLACK_SIGNING_SECRET');
  if (!botToken && !appToken && !signingSecret) return undefined;
  if (!botToken) return read.refuse('Slack needs SLACK_BOT_TOKEN too: the token that starts with xoxb-');
  if (!appToken && !signingSecret) {
    return read.refuse(
      'Slack needs SLACK_APP_TOKEN (for Socket Mode) or SLACK_SIGNING_SECRET (for HTTP) too',
    );
  }
  if (/^(xapp|xoxp)-/.test(botToken)) read.refuse('SLACK_BOT_TOKEN must be the token that starts with xoxb-');
  if (appToken?.startsWith('xox')) read.refuse('SLACK_APP_TOKEN must be the token that starts with xapp-');
  return { botToken, appToken, signingSecret, apiUrl: read.url('SLACK_API_URL'), proxy };
}

function teamsSettings(read: Reader, proxy: ProxySettings | undefined): TeamsSettings | undefined {
  const names = ['TEAMS_APP_ID', 'TEAMS_TENANT_ID'];
  const [appId, tenantId] = names.map(read.text);
  const identity = read.text('TEAMS_MANAGED_IDENTITY')?.toLowerCase() ?? 'false';
  if (identity !== 'true' && identity !== 'false')
    return read.refuse('TEAMS_MANAGED_IDENTITY must be true or false');
  const login = {
    appPassword: read.text('TEAMS_APP_PASSWORD'),
    appCertificate: read.text('TEAMS_APP_CERTIFICATE'),
    managedIdentity: identity === 'true',
  };
  const logins = Object.values(login).filter(Boolean).length;
  if (!appId && !tenantId && logins === 0) return undefined;
  if (logins !== 1)
    read.refuse(
      'Teams needs exactly one of TEAMS_APP_PASSWORD, TEAMS_APP_CERTIFICATE and TEAMS_MANAGED_IDENTITY',
    );
  if (!appId || !tenantId) {
    return read.refuse(`Teams needs ${names.filter((name) => !read.text(name)).join(' and ')} too`);
  }
  const serviceHosts =
    read
      .text('TEAMS_SERVICE_HOSTS')
      ?.toLowerCase()
      .match(/[^\s,]+/g) ?? undefined;
  if (serviceHosts?.some((host) => host.includes('/'))) {
    read.refuse('TEAMS_SERVICE_HOSTS lists hosts, as host or host:port, with no https:// and no path');
  }
  return {
    appId: appId.toLowerCase(),
    ...login,
    tenantId: tenantId.toLowerCase(),
    loginUrl: read.url('TEAMS_LOGIN_URL'),
    openIdUrl: read.url('TEAMS_OPENID_URL'),
    serviceHosts,
    proxy,
  };
}
