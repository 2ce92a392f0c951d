import { type Form, form, isLiteral, looksRandom, within } from './form.ts';

/** Tokens that say what they are, by their issuer. */
const PREFIXED = {
  '1Password': 'ops_ey[\\w+/=-]{60,}',
  age: 'AGE-SECRET-KEY-1[A-Z\\d]{50,}',
  Airtable: 'pat[A-Za-z\\d]{14}\\.[a-f\\d]{64}',
  Atlassian: 'AT[AC]TT3[\\w=-]{40,}',
  AWS: '(?:AKIA|ASIA|ABIA|ACCA)[A-Z\\d]{16}\\b',
  Databricks: 'dapi[a-f\\d]{32}',
  DigitalOcean: 'do[opr]_v1_[a-f\\d]{40,}',
  Docker: 'dckr_[op]at_[\\w-]{20,}',
  Doppler: 'dp\\.(?:pt|st|sa|ct)\\.[\\w.-]{40,}',
  GitHub: '(?:gh[pousr]|github_pat)_\\w{30,}',
  GitLab: 'gl(?:pat|ptt|dt|rt|cbt|oas)-[\\w-]{20,}(?:\\.\\w+){0,2}',
  Google: 'AIza[\\w-]{35,}|GOCSPX-[\\w-]{24,}|ya29\\.[\\w.-]{30,}',
  Grafana: 'gl(?:sa|c)_[\\w+/=]{32,}',
  'Groq, Hugging Face, Notion, npm, Replicate, Supabase': '(?:gsk|hf|ntn|npm|r8|sbp)_[A-Za-z\\d]{30,}',
  Linear: 'lin_api_\\w{32,}',
  'OpenAI, Anthropic, OpenRouter': 'sk-(?:proj|svcacct|admin|ant|or)-[\\w-]{20,}',
  'OpenAI, Perplexity, xAI': '(?:sk|pplx|xai)-[A-Za-z\\d]{20,}',
  Postman: 'PMAK-[a-f\\d-]{50,}',
  PyPI: 'pypi-Ag[\\w-]{40,}',
  SendGrid: 'SG\\.[\\w-]{16,32}\\.[\\w-]{32,}',
  Sentry: 'sntry[su]_[\\w+/=]{40,}',
  Shopify: 'shp(?:at|ca|pa|ss)_[A-Za-z\\d]{32,}',
  Signoff: 'signoff_pk_[\\w-]+\\.[\\w-]{43}\\.[\\w-]{22}',
  Slack: '(?:xox[a-z]|xapp)-\\d[\\w-]{10,}',
  Square: 'sq0(?:atp|csp)-[\\w-]{22,}',
  Stripe: '[rs]k_(?:live|test)_\\w{16,}|whsec_[\\w+/=]{24,}',
  Tailscale: 'tskey-[\\w-]{20,}',
  Twilio: 'SK[a-f\\d]{32}\\b',
  Vault: 'hv[sbr]\\.[\\w-]{24,}',
};

/** The start of a word, also after an escape such as `\n` or `%3D`. */
const START = String.raw`(?<=^|[^A-Za-z\d]|\\[nrt]|%[\dA-F]{2})`;

const WEBHOOKS = [
  String.raw`hooks\.slack\.com/(?:services|workflows|triggers)`,
  String.raw`discord(?:app)?\.com/api/webhooks`,
  String.raw`webhook\.office\.com/webhookb2`,
].join('|');

const BASE64 = '[A-Za-z\\d+/]';
const LINE_BREAK = String.raw`(?:\s|\\[nr]){1,40}`;

/** From its first line to its last or, if it is cut short, to the end of the text. */
const privateKey = form(
  String.raw`(?:-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----|Private-Lines: )([^]*?(?:-----END|$))`,
);
/** Only what could be a key, so that the two lines around it hide nothing else. */
const keyLines = form(
  String.raw`(?<!\\)${BASE64}{24,}=*(?:${LINE_BREAK}${BASE64}{24,}=*){0,200}(?:${LINE_BREAK}${BASE64}{1,23}=*(?=${LINE_BREAK}[+-]?-----END))?`,
);

/** Amazon's secret key has no prefix, but it travels with an id that has one. */
const besideAmazonId = within(
  form(`(?:${PREFIXED.AWS})([^]{0,200})`),
  form(`(?<!${BASE64})${BASE64}{40}(?!${BASE64})`, '', (key) => /[A-Z]/.test(key)),
);

const isLogin = (encoded: string) => /^[ -~]*:[ -~]+$/.test(Buffer.from(encoded, 'base64').toString());

/** Secrets that are known by their own shape, or by their place in a URL. */
export const TOKENS: Form[] = [
  form(`${START}(?:${Object.values(PREFIXED).join('|')})`),
  form(String.raw`(?<=^|[^\w-]|\\[nrt])eyJ[\w-]{10,}\.eyJ[\w-]*(?:\.[\w-]+)?`),
  form(String.raw`(?<!\d)\d{8,10}:AA[\w-]{33}`),
  form(String.raw`(?:${WEBHOOKS})/([\w@/-]{20,})`),
  form(String.raw`://[^\s:/"']*:([^\s/"']+)@`, '', (value) => isLiteral(value) && !/^\d+[?#]/.test(value)),
  form(String.raw`://([\w-]{16,})(?::x-oauth-basic|:)?@`, '', looksRandom),
  form(String.raw`\bbearer +([\w.~+/-]{16,}=*)`, 'i', (value) => /\d.{2}|[a-z][A-Z]{2}|\w{24}/.test(value)),
  form(String.raw`\bbasic +(${BASE64}{8,}=*)`, 'i', isLogin),
  within(privateKey, keyLines),
  besideAmazonId,
];
