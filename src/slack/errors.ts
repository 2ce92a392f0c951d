import {
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebAPIRequestError,
} from '@slack/web-api';
import { DeliveryError, type DeliveryFailure } from '../chat/platform.ts';

/** Slack's codes by what they mean for a send. Any other code is a refusal. */
const FAILURES: [DeliveryFailure, RegExp][] = [
  ['later', /^(rate_?limited|service_unavailable|team_added_to_org|org_login_required|\w+_migrating)$/],
  ['uncertain', /^(internal_error|fatal_error|request_timeout)$/],
  ['gone', /^message_not_found$/],
  ['too_large', /^(invalid_blocks\w*|msg_(blocks_)?too_long|view_too_large)$/],
];

const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;

export function toDeliveryError(error: unknown): DeliveryError {
  if (error instanceof DeliveryError) return error;
  if (error instanceof WebAPIRateLimitedError) {
    return new DeliveryError('later', 'ratelimited', error.retryAfter * 1000);
  }
  if (error instanceof WebAPIPlatformError) {
    const code = error.data.error;
    // WebClient passes off a body that is not JSON, such as a proxy's error page, as the error code.
    if (!/^\w{1,80}$/.test(code)) return new DeliveryError('uncertain', 'unreadable_response');
    const [failure] = FAILURES.find(([, codes]) => codes.test(code)) ?? ['refused' as const];
    const seconds = error.data.response_metadata?.retryAfter;
    return new DeliveryError(failure, code, seconds && seconds * 1000);
  }
  if (error instanceof WebAPIHTTPError) {
    return new DeliveryError(error.statusCode >= 500 ? 'uncertain' : 'later', `http_${error.statusCode}`);
  }
  const cause = error instanceof WebAPIRequestError ? error.original : error;
  const code = (cause as NodeJS.ErrnoException | undefined)?.code ?? 'request_failed';
  return new DeliveryError(NEVER_CONNECTED.test(code) ? 'later' : 'uncertain', code);
}

export function rethrow(error: unknown): never {
  throw toDeliveryError(error);
}
