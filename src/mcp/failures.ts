import {
  ProtocolError,
  ProtocolErrorCode,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { NotSent } from '../runner/errors.ts';
import { Problem } from '../wire/problems.ts';

const NEVER_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];

export const CUT_OFF = {
  code: ProtocolErrorCode.InternalError,
  message: 'The connection closed before the answer',
};

export const wasCutOff = (error: unknown): boolean =>
  error instanceof ProtocolError && error.message.endsWith(CUT_OFF.message);

/** Signoff itself stopped the request, as it does when a credential is revoked or has no value. */
export const isOurs = (error: unknown): error is Problem | NotSent =>
  error instanceof Problem || error instanceof NotSent;

/** The system's code for a failure, such as ECONNREFUSED, however deeply it is wrapped. */
export function systemCodeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  const { code, data } = error as Error & { code?: unknown; data?: { cause?: unknown } };
  if (!(error instanceof SdkError) && typeof code === 'string') return code;
  return error instanceof ProtocolError ? undefined : systemCodeOf(error.cause ?? data?.cause);
}

/** The request certainly had no effect. */
export const wasTurnedAway = (error: unknown): boolean =>
  error instanceof UnauthorizedError ||
  (error instanceof SdkHttpError && error.status >= 400 && error.status < 500) ||
  NEVER_CONNECTED.includes(systemCodeOf(error) ?? '');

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
