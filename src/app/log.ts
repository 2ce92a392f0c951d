import { type DestinationStream, type Logger, pino } from 'pino';
import type { Secrets } from '../config/secrets.ts';
import { describeDatabaseError } from '../store/database/index.ts';

/** JSON lines. An error gives up only its message and stack, and a database error not even those. */
export function createLog(level: string, secrets: Secrets, destination?: DestinationStream): Logger {
  const err = (error: unknown) => {
    const { name, message, stack } =
      error instanceof Error ? error : { name: 'Error', message: typeof error, stack: undefined };
    const ofDatabase = describeDatabaseError(error);
    return ofDatabase ? { type: 'DatabaseError', message: ofDatabase } : { type: name, message, stack };
  };
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err },
      hooks: { streamWrite: (line) => secrets.scrub(line) },
    },
    destination,
  );
}
