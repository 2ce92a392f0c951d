import {
  type Form,
  form,
  isLiteral,
  looksLikeKey,
  looksRandom,
  mixesLettersAndDigits,
  VALUE,
  within,
} from './form.ts';

/** The same as `(?<=before)words`, and far quicker, since it looks behind only where the words are. */
const after = (before: string, words: string) => `(?:${words})(?<=${before}(?:${words}))`;

/** How a name ends when whatever it holds is a secret. */
const PASSWORD = [
  'pass(?:word|wd|phrase|code)|secret(?:[_-]?(?:key[_-]?base|string|value))?|key-data',
  after('(?:[a-z][_.-]|ssh|store|key)', 'pass'),
  after('(?:[a-z][_.-]|;)', 'pwd?'),
  after('(?:api|access|secret|private|signing|encryption|master|account|subscription)[_. -]?', 'key'),
].join('|');
/** A token may also be a word of a text, or a place in a list. */
const TOKEN = after(
  '(?<!(?:page|next|continuation|sync|cursor|idempotency|client|eos|bos|pad|unk)[_-]?)',
  'token',
);
/** These hold ordinary things as often as not. */
const DOUBTFUL = [
  after(
    '(?:[a-z][_-]|[?&])(?<!(?:pub|public|host|cache|idempotency|dedupe?|primary|partition|sort|object|s3|gpg)[_-])',
    'key',
  ),
  after('(?:app|auth|licen[cs]e)', 'key'),
  after('(?<![a-z])', 'auth|pass|pat|pwd|sig|credentials?|creds'),
  `(?:password|secret|token|api_?key)(?:_(?!id|hash|sha|digest|address|mint|account|name|arn)[a-z]{1,12}){1,3}(?<!${PASSWORD}|token)`,
  after('(?:[?&]|x-(?:amz|goog)-)', 'signature'),
].join('|');
/** Words that say which one it is. Any other, as in `PASSWORD_POLICY`, may say something about it instead. */
const WHICH = [
  'prod(?:uction)?|stag(?:e|ing)|stg|dev(?:elopment)?|test|qa|uat|sandbox|live|local|ci',
  'eu|us|uk|ap|east|west|old|new|admin|root|ro|rw|readonly|primary|replica',
].join('|');
const SUFFIX = `(?:[_-]?(?:\\d{1,2}|b64|base64|confirmation|${WHICH})){0,4}`;
const NAME = `(?:(?<password>${PASSWORD})|(?<token>${TOKEN})|(?<doubtful>${DOUBTFUL}))${SUFFIX}`;

const SHORTEST_TOKEN = 8;
const SHORTEST_IN_VARIABLE = 6;
const SHORTEST_LOGIN = 7;
const COUNT = /^\d{1,3}$/;

/** Whether a name of this kind makes this value a secret. */
function isSecretUnder(value: string, { groups, input, index }: RegExpExecArray): boolean {
  if (groups?.password) return isLiteral(value) && !COUNT.test(value);
  if (groups?.token) {
    const shortest = groups.token === 'TOKEN' ? SHORTEST_IN_VARIABLE : SHORTEST_TOKEN;
    return isLiteral(value) && value.length >= shortest && !/\s/.test(value);
  }
  if (/\.[a-z]{2,4}$/.test(value)) return false;
  // A variable's name, in capitals, or a URL's parameter says more than the same word in a record does.
  const name = groups?.doubtful ?? '';
  if (/^(?:AUTH|CRED)/.test(name))
    return isLiteral(value) && value.length >= SHORTEST_LOGIN && mixesLettersAndDigits(value);
  return !/[a-z]/.test(name) || /[?&]/.test(input.charAt(index - 1))
    ? looksLikeKey(value)
    : looksRandom(value);
}

const KEY = new RegExp(`${NAME}$`, 'i');
const LONGEST_NAME = 60;

/** Whether a whole value is a secret, going by its key in an object. */
export function isNamedSecret(key: string, value: string): boolean {
  const match = KEY.exec(key.slice(-LONGEST_NAME));
  return match !== null && isSecretUnder(value, match);
}

/** Whether a field of this name or title asks for a secret, whatever is typed in it. */
export function namesSecret(name: string): boolean {
  const key = name
    .slice(-LONGEST_NAME)
    .trim()
    .replace(/[\s:?*]+/g, '_')
    .replace(/_$/, '');
  const groups = KEY.exec(key)?.groups;
  return (
    Boolean(groups?.password ?? groups?.token) || /(?<![a-z])(?:pin|otp|cvv|cvc|credentials?)$/i.test(key)
  );
}

const TYPE = /^(?:str|string|bytes|int|number|bool|boolean|any|text|await|new|required|optional)$/i;
const VARIABLE =
  /^(?:[a-z_]\w*(?:\??\.#?[a-z_]\w*)+|[a-z_]*(?:pass|pw|secret|token|key|cred|_)[a-z_]*|\w{1,3})[!\]}]?$/i;

/** Without quotes, what follows a name may be a program's variable, call or type, or the rest of a sentence. */
function isAssigned(value: string, match: RegExpExecArray): boolean {
  if (!isSecretUnder(value, match)) return false;
  const { input, index, groups: { sign = '' } = {} } = match;
  const [start = 0, end = 0] = match.indices?.findLast(Boolean) ?? [];
  if (/["']/.test(input.charAt(start - 1))) return true;
  const next = input.slice(end, end + 2);
  if (next.startsWith('(') || /^[\w.]+\[/.test(value)) return false;
  // An ARN or a scope is written like this too.
  if (sign === ':')
    return looksRandom(value) || (/["']/.test(input.charAt(start - 2)) && /^\d+}*$/.test(value));
  const isSetting =
    !/[a-z]/.test(input.slice(index, start)) ||
    /[?&;-][\w.]*$/.test(input.slice(Math.max(0, index - 20), index));
  if (sign === '=' && isSetting && !/^[,)]/.test(next)) return true;
  if (looksRandom(value)) return true;
  if (TYPE.test(value) || (value.length < LONGEST_NAME && VARIABLE.test(value))) return false;
  return /[^a-z_.]/i.test(value) || (sign === '=' ? !/^[,)]/.test(next) : /^(?:$|[\r\n\\"'])/.test(next));
}

const QUOTE = String.raw`\\?["']`;
const SIGN = String.raw`(?:: ?\w{1,12})?[ \t]{1,20}=[ \t]{0,20}|[ \t]{0,20}(?:=>|:=|=(?! [^"'])|:(?![:?+]))[ \t]{0,20}`;
const PROSE = /^(?:-.*|flags?|options?|arguments?|and|or|is|to|for|with)$/;
const HEADER = String.raw`(?:${QUOTE}\]?)? ?[:=,] ?(?:${QUOTE})?`;

/** Secrets that are known by the name before them. */
export const NAMED: Form[] = [
  form(
    String.raw`${NAME}(?:${QUOTE}\]?)?(?<sign>${SIGN})(?![=~])(?:[bfr](?=["']))?(?:${VALUE})`,
    'i',
    isAssigned,
  ),
  // A whole line of an env file, where signs need no quotes.
  form(
    String.raw`^(?:export )?[A-Z\d_]{0,60}(?<password>PASSWORD|PASS|SECRET|SECRET_KEY)=([^\s"'\x60]+)$`,
    'm',
    (value, match) => isSecretUnder(value, match) && !value.includes('$('),
  ),
  // --password VALUE, also as two items of a list.
  form(
    String.raw`${NAME}(?<=(?<![\w-])--?(?!no-|ask-)[a-z][a-z-]{0,40})(?:["'], ?| +)(?:${VALUE})`,
    'i',
    (value, match) => isSecretUnder(value, match) && !PROSE.test(value),
  ),
  // A Dockerfile's ENV, a .netrc, `aws configure set`, or a sentence.
  form(String.raw`${NAME} +(?:is:? +)?["']?([^\s"'\x60\\;&|<>(),]{6,})`, 'i', (value, match) =>
    /^pass/i.test(match.groups?.password ?? '')
      ? isLiteral(value) && mixesLettersAndDigits(value)
      : looksRandom(value),
  ),
  form(String.raw`${NAME}["']?,?\s{1,40}["']?value["']?: ?(?:${VALUE})`, 'i', isSecretUnder),
  form(String.raw`${NAME}>([^\s<>]+)</`, 'i', isSecretUnder),
  form(String.raw`auth ?= ?\(["'][^"'\n]{0,100}["'], ?["']([^\s"']+)["']\)`, 'i', isLiteral),
  form(String.raw`\b(?:identified (?:with \w+ )?by|password) +'([^\s']+)'`, 'i', isLiteral),
  form(
    String.raw`authorization${HEADER}(?:(?<scheme>basic|bearer|token|bot|api-?key|key|ssws|splunk) +)?([\w.~+/=:-]{6,})`,
    'i',
    (value, { groups }) =>
      looksLikeKey(value) ||
      (groups?.scheme !== undefined && isLiteral(value) && !/^[A-Za-z][a-z/.]{0,14}$|^[A-Z_]+$/.test(value)),
  ),
  within(
    form(String.raw`cookie(?:${HEADER}| +["']?)([^\n"']+)`, 'i'),
    form(String.raw`=([^\s;\\]{12,})`, '', (value) => isLiteral(value) && mixesLettersAndDigits(value)),
  ),
];
