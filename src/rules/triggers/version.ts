/** Which edit of an event this is: a decimal in text, exact at any size. A time counts in milliseconds. */
export type Version = string;

const DECIMALS = 18;
const NUMBER = new RegExp(`^(-?\\d{1,40})(?:\\.(\\d{1,${DECIMALS}}))?$`);

/** ISO 8601 with or without its separators, and as Jira, GitLab, Go and SQL bend it. */
const TIME =
  /^(\d{4})[-/]?(\d\d)[-/]?(\d\d)(?:[T ](\d\d):?(\d\d)(?::?(\d\d)(?:[.,](\d{1,9}))?)? ?(?:Z|UTC|GMT|([+-]\d\d)(?::?(\d\d))?(?: [A-Z]+)?)?)?$/i;
/** As in mail and HTTP headers. */
const WRITTEN_OUT = /^(?:[a-z]{3}, )?\d\d? [a-z]{3} \d{4} \d\d:\d\d:\d\d (?:GMT|UTC|[+-]\d{4})$/i;

const decimal = (whole: string, fraction = ''): Version => `${whole}.${fraction.padEnd(DECIMALS, '0')}`;

export const NO_VERSION = decimal('0');

/** Undefined unless it is a number or a time. */
export function versionOf(written: unknown): Version | undefined {
  const text =
    typeof written === 'number'
      ? written.toLocaleString('en', { useGrouping: false, maximumFractionDigits: DECIMALS })
      : written;
  if (typeof text !== 'string') return undefined;
  const [, whole, fraction] = NUMBER.exec(text) ?? [];
  if (whole) return decimal(whole, fraction);
  const [milliseconds, rest] = WRITTEN_OUT.test(text) ? [Date.parse(text)] : timeOf(text);
  return Number.isNaN(milliseconds) ? undefined : decimal(String(milliseconds), rest);
}

/** With no offset it is read as UTC, which keeps one sender's times in order whatever this machine's zone. */
function timeOf(text: string): [milliseconds: number, furtherDigits?: string] {
  const parts = TIME.exec(text);
  if (!parts) return [Number.NaN];
  const [, year, month, day, hour = '00', minute = '00', second = '00'] = parts;
  const [fraction = '', hours = '+00', minutes = '00'] = parts.slice(7);
  const wholeSeconds = Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}${hours}:${minutes}`);
  return [wholeSeconds + Number(fraction.slice(0, 3).padEnd(3, '0')), fraction.slice(3)];
}

/**
 * Positive if `version` is the newer. They are compared to as many decimals as `stored` has: a migrated time has whole
 * milliseconds, and the same event must not pass for an edit because its microseconds now count.
 */
export function compareVersions(version: Version, stored: Version): number {
  const decimals = stored.split('.')[1]?.length ?? 0;
  const scaled = (one: Version) => {
    const [whole, fraction = ''] = one.split('.');
    return BigInt(whole + fraction.padEnd(decimals, '0').slice(0, decimals));
  };
  return Math.sign(Number(scaled(version) - scaled(stored)));
}
