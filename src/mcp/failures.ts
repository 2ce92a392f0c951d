import {
  ProtocolError,
  ProtocolErrorCode,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { Unreachable } from '../network/index.ts';
import { NotSent } from '../runner/errors.ts';
import { Problem } from '../wire/problems.ts';

export const CUT_OFF = {
  code: ProtocolErrorCode.InternalError,
  message: 'The connection closed before the answer',
};

export const wasCutOff = (error: unknown): boolean =>
  error instanceof ProtocolError && error.message.endsWith(CUT_OFF.message);

/** Signoff itself stopped the request, as it does when a credential is revoked or has no value. */
export const isOurs = (error: unknown): error is Problem | NotSent =>
  error instanceof Problem || error instanceof NotSent;

/** The system's own error, however deeply it is wrapped. */
function systemErrorOf(error: unknown): NodeJS.ErrnoException | undefined {
  if (!(error instanceof Error)) return undefined;
  const { code, data } = error as Error & { code?: unknown; data?: { cause?: unknown } };
  if (!(error instanceof SdkError) && typeof code === 'string') return error;
  return error instanceof ProtocolError ? undefined : systemErrorOf(error.cause ?? data?.cause);
}

/** Such as ECONNREFUSED. */
export const systemCodeOf = (error: unknown): string | undefined => systemErrorOf(error)?.code;

/** The request certainly had no effect. */
export const wasTurnedAway = (error: unknown): boolean =>
  error instanceof UnauthorizedError ||
  (error instanceof SdkHttpError && error.status >= 400 && error.status < 500) ||
  systemErrorOf(error) instanceof Unreachable;

/** In Signoff's own words: what a server says may repeat a secret or an argument. */
export function describeFailure(error: unknown): string {
  if (isOurs(error)) return error.message.replace(/\.$/, '');
  const code = systemCodeOf(error);
  if (code === 'ENOENT') return 'its command was not found (command names the program alone, args the rest)';
  if (code) return `it could not be reached (${code})`;
  if (error instanceof UnauthorizedError) return 'it answered HTTP 401, so it wants another credential';
  if (error instanceof SdkHttpError) return `it answered HTTP ${error.status}`;
  if (wasCutOff(error)) return 'it closed the connection';
  if (error instanceof ProtocolError) return `it answered with the error ${error.code}`;
  if (!(error instanceof SdkError)) return 'it did not answer as an MCP server does';
  if (error.code === SdkErrorCode.ConnectionClosed) return 'it exited or closed the connection';
  return error.code === SdkErrorCode.RequestTimeout
    ? 'it did not answer in time'
    : `it failed (${error.code})`;
}
