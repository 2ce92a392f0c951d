import { isSecretVariable } from '../sensitive.ts';
import { wordsOf } from '../text.ts';
import { type Context, child, placesOf, touch, UNCLEAR_COMMAND } from './context.ts';
import { judgeUrl } from './programs/network.ts';
import { programName } from './rows.ts';

const SIGNS: [RegExp, string][] = [
  [
    /\b(requests|httpx|axios|session|HTTP)\.(post|put|patch|delete)\b|\b(smtplib|ftplib|paramiko|boto3|nodemailer)\b|method\W{1,5}(POST|PUT|PATCH|DELETE)|\.connect\(\(|urlopen\([^()\n]{0,200},\s*(data|b?['"])/,
    'its code sends something to another computer',
  ],
  [
    /\b(rmtree|rm_rf|rm_r|remove_tree|rimraf)\b|\brm(dir)?(Sync)?\([^\n]{0,200}recursive|\b(drop (table|database|schema)|delete from|truncate table)\b/i,
    'its code deletes a whole folder or stored data',
  ],
  [
    /\(\s*(os\.environ(\.items\(\))?|process\.env|ENV)\s*\)|in os\.environ\.items|^process\.env$/,
    'its code shows the environment, which may hold secrets',
  ],
  [
    /\b(exec|eval)\([^\n]{0,80}(b64decode|base64|atob|fromhex|urlopen)|pty\.spawn|code\.interact/,
    UNCLEAR_COMMAND,
  ],
];

const STRING = /'([^'\n]{1,500})'|"([^"\n]{1,500})"/g;
const STARTS_PROGRAM =
  /\b(?:system|popen|Popen|run|call|check_call|check_output|getoutput|exec|execSync|execFile|execFileSync|spawn|spawnSync|shell_exec)\s?\(?\s?\[?\s?f?(?=['"])(?=([^\n)]{1,500}))/g;
const OPENS_FILE =
  /\b(open|readFile|writeFile|appendFile|unlink|remove)(?:Sync)?\(\s?['"]([/~.][^'"\n]{1,500})['"](,\s?['"][wax])?/g;
const USES_NETWORK = /\b(requests|httpx|urllib|fetch|axios|https?\.get|open-uri|LWP)\b/;

const stringsIn = (code: string) =>
  [...code.matchAll(STRING)].map(([, single, double]) => single ?? double ?? '');

/**
 * Code in another language is not parsed, and can do anything, like any program in the folder. This finds only what
 * it plainly says that it does.
 */
export function judgeCode(context: Context, code: string): void {
  const { findings } = context;
  findings.spend(code.length / 100);
  if (/^\0(typed\0)?$/.test(code.trim()) && code !== context.input.text) findings.ask(UNCLEAR_COMMAND);
  for (const [sign, why] of SIGNS) if (sign.test(code)) findings.ask(why);
  for (const [, name = ''] of code.matchAll(/\b(?:environ|getenv|process\.env|ENV)(?:\.get)?\W{1,3}(\w+)/g))
    if (isSecretVariable(name)) findings.ask('it uses a variable that may hold a secret');

  const usesNetwork = USES_NETWORK.test(code);
  for (const text of new Set(stringsIn(code))) {
    if (usesNetwork && /^https?:\/\//.test(text)) judgeUrl(context, text);
    else if (
      /^[\w~./-]+$/.test(text) &&
      /^[~/]|^\.env|\w\.\w{2,4}$|^\.\w+\//.test(text) &&
      !/^\/[\w/-]*$/.test(text)
    )
      for (const path of placesOf(context, text)) findings.guard('read', path);
  }
  for (const [, verb = '', path = '', writes] of code.matchAll(OPENS_FILE)) {
    if (verb === 'unlink' || verb === 'remove') touch(context, 'remove', [path]);
    else touch(context, writes || /^(write|append)/.test(verb) ? 'write' : 'read', [path]);
  }
  for (const [, rest = ''] of code.matchAll(STARTS_PROGRAM)) {
    const [first = '', ...others] = stringsIn(rest);
    if (!context.knows(context, programName(wordsOf(first)[0] ?? ''))) continue;
    const inner = { ...child(context), input: { text: '' } };
    if (/\s/.test(first)) context.script(inner, first);
    else context.run(inner, [first, ...others]);
  }
}
