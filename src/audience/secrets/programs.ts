import { type Form, form, isLiteral, looksLikeKey, VALUE, within } from './form.ts';

/** The rest of one command, over its quotes and continued lines. */
const REST = String.raw`(?:[^\n;|&"'\\]+|"[^"]*"|'[^']*'|\\\r?[^]|["']){0,1000}`;

/** Options that take a password, by their programs. Elsewhere the same letters mean a port or a path. */
const OPTIONS = {
  'mysql[a-z]*|mariadb[a-z-]*|7z[az]?|(?:un)?rar': '-p',
  'mongo[a-z]*|login': '-p +',
  'redis-cli|valkey-cli': '-a +',
  'sqlcmd|bcp|(?:un)?zip|mosquitto_[ps]ub|ipmitool': '-P +',
  'ldap[a-z]+': '-w +',
  'gh secret set': '-b +|--body[ =]+',
  'ssm put-parameter(?=.{0,200}SecureString)': '--value[ =]+',
  openssl: '-k +|-pass(?:in|out)? +pass:',
};

const inCommand = (programs: string, inner: Form): Form =>
  within(form(String.raw`\b(?:${programs})(?= )${REST}`), inner);

const LOGIN = String.raw`\s(?:-[a-zA-Z]{0,6}[uU] *|--(?:proxy-)?user[ =]+|-a +|--auth[ =]+)`;
const USER = String.raw`[\w.@$\\{}/-]{0,100}`;

/** Secrets that are known by the program that they are given to. */
export const PROGRAMS: Form[] = [
  ...Object.entries(OPTIONS).map(([programs, option]) =>
    inCommand(programs, form(String.raw`\s(?:${option})(?:${VALUE})`, '', isLiteral)),
  ),
  inCommand(
    'curl(?:\\.exe)?|https?|xh',
    form(String.raw`${LOGIN}(?:"${USER}:([^\s"]+)|'${USER}:([^\s']+)|${USER}:(?:${VALUE}))`, '', isLiteral),
  ),
  inCommand('curl', form(String.raw`${LOGIN}["']?([\w-]+):(?![^\s"'])`, '', looksLikeKey)),
  form(String.raw`\bConvertTo-SecureString +(?:-String +)?(?!-)(?:${VALUE})`, 'i', isLiteral),
  form(String.raw`\bvault login +(?:${VALUE})`, '', looksLikeKey),
  form(String.raw`\bsshpass +-p *(?:${VALUE})`, '', isLiteral),
  form(
    String.raw`\bhtpasswd +-[a-zA-Z]{0,4}b[a-zA-Z]{0,4} +\S{1,200} +\S{1,100} +(?:${VALUE})`,
    '',
    isLiteral,
  ),
  form(String.raw`\becho +["']?[\w-]{1,40}:([^\s"']{1,200})["']? *\| *(?:sudo +)?chpasswd`, '', isLiteral),
  form(
    String.raw`\becho +(?:-n +)?["']?([^\s"'|]{1,1000})["']? *\| *(?:sudo -S|[^\n|]{0,200}--(?:password-stdin|with-token))`,
    '',
    isLiteral,
  ),
];
