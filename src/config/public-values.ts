import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';

const SECRET_NAME =
  /KEY(?!CLOAK)|TOKEN|SECRET|PASS|PW|AUTH(?!OR(?!I))|CRED|PRIVATE|COOKIE|SESSION|HOOK|DSN|SIGNING|SIGNATURE|BEARER/i;
const PUBLIC_NAME = new RegExp(
  '(^|[_-])(REGION|ZONE|LOCATION|HOST|HOSTNAME|DOMAIN|SUBDOMAIN|SITE|USER|USERNAME|OWNER|ORG|ORGANI[SZ]ATION|' +
    'TENANT|ACCOUNT|TEAM|WORKSPACE|PROJECT|REPO|REPOSITORY|BRANCH|CHANNEL|BUCKET|DATABASE|DB|SCHEMA|DATASET|' +
    'CLUSTER|NAMESPACE|ENV|ENVIRONMENT|PROFILE|MODEL|VERSION|TZ|TIMEZONE|LANG|LOCALE)S?([_-](IDS?|NAME|SLUG))?$',
  'i',
);

const IDENTIFIER = /^\w[\w./,-]*(:\d{1,5})?$/;
const EMAIL = /^[a-z\d][a-z\d._+-]*@([a-z\d-]+\.)+[a-z]{2,}$/i;
const CLOUD_REGION = /^[a-z]{2}(-[a-z]+){1,2}-\d$/;
/** No user, query or fragment, and a path of words: a webhook's address is a secret by its random part. */
const PLAIN_URL =
  /^https?:\/\/[a-z\d.-]+(:\d+)?(\/([A-Za-z][a-z]{0,15}([_-][a-z]{1,16}){0,2}|v?\d{1,2}(\.\d)?))*\/?$/;

/** Longer than an account's number, and not a word, which may end in a short number such as a year. */
const looksRandom = (value: string): boolean =>
  (value.match(/[A-Za-z\d]{13,}/g) ?? []).some((run) => !/^[A-Z]?[a-z]{1,23}\d{0,4}$/.test(run));

/**
 * Whether a variable that is handed to a tool is evidently no secret, so that calls and results may name it. In
 * doubt it is one. `names` are the variable's own and that of the setting, such as a header, that it fills.
 */
export function isPublicValue(value: string, names: string[]): boolean {
  if (isAbsolute(value) && existsSync(value)) return true;
  if (names.some((name) => SECRET_NAME.test(name)) || looksRandom(value)) return false;
  if ([PLAIN_URL, EMAIL, CLOUD_REGION].some((shape) => shape.test(value))) return true;
  return IDENTIFIER.test(value) && names.some((name) => PUBLIC_NAME.test(name));
}
