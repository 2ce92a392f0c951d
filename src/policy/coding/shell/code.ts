import { isSecretVariable } from '../sensitive.ts';
import { wordsOf } from '../text.ts';
import { type Context, childWithoutInput, placesOf, touch, UNCLEAR_COMMAND } from './context.ts';
import { isLoopback, judgeUrl, namesOtherComputer } from './programs/network.ts';
import { programName } from './rows.ts';

const anyOf = (...signs: RegExp[]) => new RegExp(signs.map(({ source }) => source).join('|'));

/** These are looked for outside strings, since a script that edits a file quotes code which it does not run. */
const USES_NETWORK = /\b(requests|httpx|aiohttp|urllib|fetch|axios|https?\W{1,3}(get|request)|HTTP|LWP)\b/;
const POSTS = anyOf(
  /\b(post|post_form|put|patch|delete)\(/,
  /\b(urlopen|Request)\([^()\n]{0,200},\s{0,80}(data|b?['"])/,
);
const SENDS = anyOf(
  /\b(smtplib|ftplib|paramiko|boto3|nodemailer|slack_sdk|twilio|sendgrid|stripe)\b/,
  /@aws-sdk\/|@google-cloud\/|\b(google\.cloud|azure\.\w+|yagmail|KafkaProducer|push_to_hub|upload_(file|folder))\b/,
  /@slack\/|@octokit\/|@sendgrid\/|\b(from|import) (github|gitlab|jira|tweepy|telegram|discord|kubernetes|fabric|pika)\b/,
  /\.(connect|create_connection)\(\(|\.(emails|messages)\.send\(/,
);
const DELETES = anyOf(
  /\b(rmtree|rm_rf|rm_r|remove_tree|rimraf|delete_all|destroy_all|drop_all|deleteMany|dropDatabase|flushall|flushdb)\b/,
  /\brm(dir)?(Sync)?\([^\n]{0,200}recursive/,
  /\b(remove|unlink)\b[^\n]{0,80}\b(glob|listdir|iterdir)\b/,
  /\.drop\(\)|\)\.delete\(\)|\b(delete_many|drop_database|drop_collection)\(/,
  /\.objects\.[^\n]{0,200}\.delete\(/,
);
const SHOWS_ENVIRONMENT = anyOf(
  /\(\s{0,80}(os\.environ(\.(items|copy)\(\))?|process\.env|ENV)\s{0,80}\)/,
  /(stringify|dumps)\((os\.environ|process\.env),|in os\.environ\.items|^process\.env$|dotenv_values|keyring\.get_/,
);
const HIDES_CODE =
  /\b(exec|eval)\([^\n]{0,80}(b64decode|base64|atob|fromhex|urlopen)|pty\.spawn|code\.interact/;
const WRITES = /\b(write|append|unlink|remove|rename|copy|dump)|\bopen\([^\n]{0,200},/;
const RUNS_TEXT = /\b(exec|eval|execute\w*|query|sql|run|prepare)\(/;

/** These are in strings. */
const METHOD = /(method|request)\W{1,5}(POST|PUT|PATCH|DELETE)\b/i;
const DELETES_ROWS =
  /\b(drop (table|database|schema|column)|delete from|truncate table|update \w+ set(?![^;]{0,500}\bwhere\b))\b/i;
const HOST_SETTING = /\bhost\s?[=:]\s?['"]([\w.-]{1,250})['"]/g;
const SERVICE = /^(postgres(ql)?|mysql|mongodb|rediss?|amqps?)(\+\w+)?:\/\//;

/** A comment is matched so that an apostrophe in it starts no string. */
const STRING_OR_COMMENT =
  /(?<!\S)(?:#|\/\/) [^\n]*|("""|'''|`)([\s\S]*?)(?:\1|$)|(['"])((?:\\.|(?!\3)[^\\\n])*)\3?/g;
const STARTS_PROGRAM =
  /(?:\b(?:system|popen|Popen|run|call|check_call|check_output|getoutput|shell_exec|(?:exec|execFile|spawn)(?:Sync)?)\s?\(?|\b(?:cmd|command) ?=)\s{0,80}\[?\s{0,80}f?(?=(['"`][^)\]]{1,500}))/g;
/** Where `run(…)` may be any function, these surely start a program. */
const SURELY_STARTS = /(subprocess\.\w+|os\.(system|popen)|Popen|shell_exec|(exec|execFile|spawn)Sync)\W*f?$/;
const OPENS_FILE =
  /\b(open|readFile|writeFile|appendFile|unlink|remove)(?:Sync)?\(\s?['"]([/~.][^'"\n]{1,500})['"](,\s?['"][wax])?/g;

const stringsIn = (code: string) =>
  [...code.matchAll(STRING_OR_COMMENT)].flatMap(([, , long, , short]) => long ?? short ?? []);

/** The code with its plain strings blanked out, unless it may run one. A module's name and a template are kept. */
function activePart(code: string): string {
  const blanked = code.replace(STRING_OR_COMMENT, (text, ...rest) => {
    const at: number = rest.at(-2);
    const before = code.slice(Math.max(0, at - 8), at);
    const isKept = /(require|import)\($|from $|\bf$/.test(before) || /^`.*\$\{/s.test(text);
    return isKept ? text : '"'.padEnd(text.length);
  });
  return RUNS_TEXT.test(blanked) ? code : blanked;
}

/**
 * Code in another language is not parsed, and can do anything, like any program in the folder. This finds only what
 * it plainly says that it does.
 */
export function judgeCode(context: Context & { name?: string }, code: string): void {
  const { findings } = context;
  findings.spend(code.length / 100);
  if (/^\0(typed\0)?$/.test(code.trim()) && code !== context.input.text) findings.ask(UNCLEAR_COMMAND);
  const active = activePart(code);
  const matches = (sign: RegExp) => [...code.matchAll(sign)].filter(({ index }) => active[index] !== ' ');
  const strings = [...new Set(stringsIn(code))];

  if (DELETES.test(active) || DELETES_ROWS.test(active))
    findings.ask('its code deletes a whole folder or stored data');
  if (SHOWS_ENVIRONMENT.test(active)) findings.ask('its code shows the environment, which may hold secrets');
  if (HIDES_CODE.test(active)) findings.ask(UNCLEAR_COMMAND);
  for (const [, name = ''] of matches(/\b(?:environ|getenv|process\.env|ENV)(?:\.get)?\W{1,3}(\w+)/g))
    if (isSecretVariable(name)) findings.ask('it uses a variable that may hold a secret');
  judgeConnections(context, code, active, strings);
  judgeFiles(context, code, strings, WRITES.test(active));
  for (const { 0: start, 1: rest = '', index } of matches(STARTS_PROGRAM)) {
    const isSure = SURELY_STARTS.test(code.slice(Math.max(0, index - 12), index) + start);
    judgeStart(context, stringsIn(rest), isSure);
  }
  // In Ruby, Perl and PHP, backticks run a command.
  if (/^(ruby|perl|php)$/.test(context.name ?? ''))
    for (const [, command = ''] of code.matchAll(/`([^`]*)`/g)) judgeStart(context, [command], true);
}

function judgeConnections(context: Context, code: string, active: string, strings: string[]): void {
  const usesNetwork = USES_NETWORK.test(active);
  const urls = usesNetwork ? strings.filter((text) => /^https?:\/\//.test(text)) : [];
  const posts = usesNetwork && (POSTS.test(active) || METHOD.test(code));
  // As with curl, a request to the developer's own server is work in the folder.
  const isLocal = urls.length > 0 && urls.every(isLoopback) && !/\bdelete\b/i.test(code);
  const usesService = strings.some(
    (text) => SERVICE.test(text) && !/[@/](localhost|127\.0\.0\.1)[:/]/.test(text),
  );
  const namesHost = [...code.matchAll(HOST_SETTING)].some(
    ({ 1: host = '', index }) => active[index] !== ' ' && namesOtherComputer('host', host),
  );
  if ((posts && !isLocal) || usesService || namesHost || SENDS.test(active))
    context.findings.ask('its code sends something to another computer');
  for (const url of urls) judgeUrl(context, url);
}

function judgeFiles(context: Context, code: string, strings: string[], writes: boolean): void {
  const isPath = (text: string) =>
    text.length < 500 &&
    /^[\w~./-]+$/.test(text) &&
    /^~|^\.(env|ssh|aws|claude|codex|gemini)|\w\.\w{2,4}$|(^|\/)\.\w+\/|\/\.\w/.test(text);
  for (const path of strings.filter(isPath).flatMap((text) => placesOf(context, text)))
    context.findings.guard(writes ? 'use' : 'read', path);
  for (const [, verb = '', path = '', mode] of code.matchAll(OPENS_FILE)) {
    if (verb === 'unlink' || verb === 'remove') touch(context, 'remove', [path]);
    else touch(context, mode || /^(write|append)/.test(verb) ? 'write' : 'read', [path]);
  }
}

/** A command as one string, or as a list of words. */
function judgeStart(context: Context, [first = '', ...others]: string[], isSure: boolean): void {
  const [program = ''] = wordsOf(first);
  const isProgram = isSure
    ? /^[\w./-]+$/.test(program)
    : program.startsWith('./') || context.knows(context, programName(program));
  if (!isProgram) return;
  const inner = childWithoutInput(context);
  if (/\s/.test(first)) context.script(inner, first);
  else context.run(inner, [first, ...others]);
}

/** At the prompt of a debugger or a simulator, `!ls` or `shell ls` runs a command on the computer itself. */
export function judgeShellEscapes(context: Context, texts: string[]): void {
  for (const [, command = ''] of texts.join('\n').matchAll(/^[ \t]*(?:!+|(?:platform )?shell )(.*)/gm))
    context.script(childWithoutInput(context), command);
}

/** A script's text is judged if this same command wrote it. */
export function judgeScriptFile(context: Context, file: string, isShell?: boolean): void {
  const { findings } = context;
  if (file.startsWith('/dev/fd/'))
    findings.ask('it runs code that another command prints, which Signoff cannot see');
  for (const path of placesOf(context, file)) {
    const text = findings.written.get(path);
    if (findings.downloaded.has(path)) findings.ask('it runs a file that it has just downloaded');
    if (text === undefined) continue;
    findings.written.delete(path);
    if (isShell ?? !/^#!(?!.*sh\b)/.test(text.trimStart())) context.script(childWithoutInput(context), text);
    else judgeCode(context, text);
  }
}
