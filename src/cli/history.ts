import { pipeline } from 'node:stream/promises';
import type { History, HistoryPage } from '../rules/policy/past.ts';
import { isoTime, time } from '../wire/primitives.ts';
import { askServer, bodyOf } from './server-link.ts';

const TEXT = { type: 'string' } as const;
export const PERIOD_OPTIONS = { from: TEXT, until: TEXT };

export const periodIn = ({ from, until }: { from?: string | undefined; until?: string | undefined }) => ({
  from: timeOf('--from', from),
  until: timeOf('--until', until),
});

function timeOf(option: string, typed: string | undefined): string | undefined {
  if (typed === undefined) return undefined;
  const whole = typed
    .trim()
    .toUpperCase()
    .replace(/^\d{4}-\d\d-\d\d$/, '$&T00:00Z')
    .replace(/[T ](\d\d:\d\d)(?=[Z+-])/, 'T$1:00')
    .replace(' ', 'T');
  if (time.safeParse(whole).success) return whole;
  throw new Error(
    `${option} takes a day such as 2027-03-01, or a time with its zone such as 2027-03-01T09:00Z.`,
  );
}

export const queryOf = (values: Record<string, string | undefined>) =>
  new URLSearchParams(
    Object.entries(values).flatMap(([name, value]): [string, string][] =>
      value === undefined ? [] : [[name, value]],
    ),
  );

const NEWLINE = 10;

/** The running server's calls. The server only reads them, and whatever is made of them costs this process. */
export const serverHistory: History = async function* (query) {
  const response = await askServer(`/audit/calls?${queryOf(query)}`, 'audit');
  let begun: Uint8Array[] = [];
  for await (let chunk of bodyOf(response)) {
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
      yield JSON.parse(Buffer.concat([...begun, chunk.subarray(0, end)]).toString()) as HistoryPage;
      begun = [];
      chunk = chunk.subarray(end + 1);
    }
    begun.push(chunk);
  }
};

/** The same, with a count on standard error while it lasts. */
export const historyWithProgress: History = async function* (query) {
  const { stderr } = process;
  const everyMs = stderr.isTTY ? 250 : 3_000;
  let [read, shownAt] = [0, performance.now()];
  try {
    for await (const page of serverHistory(query)) {
      yield page;
      read += page.calls.length;
      const last = page.calls.at(-1);
      if (!last || performance.now() < shownAt + everyMs) continue;
      shownAt = performance.now();
      const progress = `Read ${read.toLocaleString('en')} calls, up to ${minuteOf(last.at)}`;
      stderr.write(stderr.isTTY ? `\r${progress}` : `${progress}\n`);
    }
  } finally {
    if (stderr.isTTY) stderr.write('\r\x1b[K');
  }
};

const minuteOf = (at: number): string => `${isoTime(at).slice(0, 16).replace('T', ' ')} UTC`;

/** Writes a long answer no faster than it is read, and stops when a reader such as `head` has had enough. */
export async function print(texts: AsyncIterable<string | Uint8Array>): Promise<void> {
  await pipeline(texts, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}
