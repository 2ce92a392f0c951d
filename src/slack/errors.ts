import {
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebAPIRequestError,
} from '@slack/web-api';
import { DeliveryError, type DeliveryFailure } from '../chat/platform.ts';
import { Unreachable } from '../network/index.ts';

/** Slack's codes by what they mean for a send. Any other code is a refusal. */
const FAILURES: [DeliveryFailure, RegExp][] = [
  ['later', /^(rate_?limited|service_unavailable|team_added_to_org|org_login_required|\w+_migrating)$/],
  ['uncertain', /^(internal_error|fatal_error|request_timeout)$/],
  ['gone', /^message_not_found$/],
  ['uneditable', /^(edit_window_closed|cant_update_message)$/],
  ['too_large', /^(invalid_blocks\w*|msg_(blocks_)?too_long|view_too_large)$/],
];

export function platformError(code: string, retrySeconds?: number): DeliveryError {
  // WebClient passes off a body that is not JSON, such as a proxy's error page, as the error code.
  if (!/^\w{1,80}$/.test(code)) return new DeliveryError('uncertain', 'unreadable_response');
  const [failure] = FAILURES.find(([, codes]) => codes.test(code)) ?? ['refused' as const];
  return new DeliveryError(failure, code, retrySeconds && retrySeconds * 1000);
}

export function statusError(status: number, retrySeconds?: number): DeliveryError {
  if (status === 429) return platformError('ratelimited', retrySeconds);
  return new DeliveryError(status >= 500 ? 'uncertain' : 'later', `http_${status}`);
}

export function toDeliveryError(error: unknown): DeliveryError {
  if (error instanceof DeliveryError) return error;
  if (error instanceof WebAPIRateLimitedError) return statusError(429, error.retryAfter);
  if (error instanceof WebAPIHTTPError) return statusError(error.statusCode);
  if (error instanceof WebAPIPlatformError) {
    return platformError(error.data.error, error.data.response_metadata?.retryAfter);
  }
  const cause = error instanceof WebAPIRequestError ? error.original : error;
  const code = (cause as NodeJS.ErrnoException | undefined)?.code ?? 'request_failed';
  return new DeliveryError(cause instanceof Unreachable ? 'later' : 'uncertain', code);
}

export function rethrow(error: unknown): never {
  throw toDeliveryError(error);
}
