import { DeliveryError, type DeliveryFailure } from '../chat/platform.ts';
import { Unreachable } from '../network/index.ts';

export const NOT_INSTALLED = 'app_not_installed';

const MEANS_NOT_INSTALLED =
  /BotNotInConversationRoster|ForbiddenOperationException|MessageWritesBlocked|ConversationBlockedByUser/;

function failureOf(status: number, code: string): DeliveryFailure {
  if (status === 413) return 'too_large';
  if (code === 'ActivityNotFoundInConversation') return 'gone';
  if (status === 401) return code === 'BotNotRegistered' ? 'refused' : 'later';
  if ([408, 412, 429, 503].includes(status)) return 'later';
  return status >= 500 ? 'uncertain' : 'refused';
}

/** Only a bare word is kept from the body, since Teams' messages can quote what was sent. */
export function refusalError(status: number, body: string, retryAfter: unknown): DeliveryError {
  if (status === 403 && MEANS_NOT_INSTALLED.test(body)) return new DeliveryError('refused', NOT_INSTALLED);
  const code = /"code"\s*:\s*"(\w{1,64})"/.exec(body)?.[1] ?? `http_${status}`;
  const seconds = Number(retryAfter ?? (status === 429 ? 1 : undefined));
  return new DeliveryError(failureOf(status, code), code, seconds >= 0 ? seconds * 1_000 : undefined);
}

export function networkError(error: NodeJS.ErrnoException): DeliveryError {
  const { name, code } = error;
  if (name === 'TimeoutError') return new DeliveryError('uncertain', 'timeout');
  if (error instanceof Unreachable) return new DeliveryError('later', error.code);
  return new DeliveryError('uncertain', typeof code === 'string' ? code : 'connection_lost');
}

export const codeOf = (error: unknown) => (error instanceof DeliveryError ? error.code : 'internal_error');
