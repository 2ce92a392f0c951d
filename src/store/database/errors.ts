import { DrizzleQueryError } from 'drizzle-orm/errors';

/** The fields of both drivers' errors that are of use here. */
interface DriverError extends Error {
  code?: string;
  severity?: string;
  routine?: string;
  query?: string;
}

/** The driver's codes for a lost connection. They need no query to show where they came from. */
const CONNECTION_LOST =
  /^(CONNECTION_(CLOSED|DESTROYED|ENDED)|(CONNECT|QUERY|QUEUE)_TIMEOUT|CANCEL_UNANSWERED)$/;
const NETWORK =
  /^E(CONN(REFUSED|RESET|ABORTED)|(HOST|NET)(UNREACH|DOWN)|PIPE|TIMEDOUT|NOTFOUND|AI_AGAIN|NOENT)$/;

/**
 * SQLSTATEs that say "not now": connection trouble, exhausted resources, a cancel or shutdown, a lock
 * or idle timeout, and a primary that has become a standby.
 */
const NOT_NOW = /^(08...|53...|57...|55P03|25P03|25006)$/;

/** SQLSTATE classes whose messages hold names only. Others, such as 22 (bad data), quote the value. */
const QUOTES_NO_VALUE = /^(08|23|25|28|3D|40|42|53|55|57)...$/;

export const DISK_FULL = '53100';

export function driverErrorOf(error: unknown): DriverError | undefined {
  if (!(error instanceof Error)) return undefined;
  if (error instanceof DrizzleQueryError) return error.cause instanceof Error ? error.cause : error;
  const { code = '', severity, query } = error as DriverError;
  const fromServer = severity !== undefined && /^[0-9A-Z]{5}$/.test(code);
  return fromServer || typeof query === 'string' || CONNECTION_LOST.test(code) ? error : undefined;
}

/** The database could not be reached or did not answer in time. A write may or may not have committed. */
export function isUnavailable(error: unknown): boolean {
  const code = driverErrorOf(error)?.code ?? '';
  return CONNECTION_LOST.test(code) || NETWORK.test(code) || NOT_NOW.test(code);
}

/**
 * One line that is safe to log, or undefined if the error is not the database's. The error itself is
 * never safe: its message, stack and fields hold the bound values.
 */
export function describeDatabaseError(error: unknown): string | undefined {
  const cause = driverErrorOf(error);
  if (!cause) return undefined;
  const { code = cause.name, message, routine } = cause;
  const safe = QUOTES_NO_VALUE.test(code) || NETWORK.test(code);
  const statement = (error as DriverError).query?.replace(/\s+/g, ' ').trim().slice(0, 200);
  const explanation = safe ? message : routine && `raised by ${routine}`;
  const name = `database error ${code}${code === DISK_FULL ? ' (its disk is full)' : ''}`;
  return [name, explanation, statement && `in ${statement}`].filter(Boolean).join(': ');
}
