import { RespondError } from '@slack/bolt';
import type { AnyBlock, KnownBlock } from '@slack/types';
import type { Logger } from 'pino';
import { toDeliveryError } from './errors.ts';
import { withoutRichText } from './without-rich-text.ts';

/** The views methods call any fault in a view `invalid_arguments`. */
const BAD_LAYOUT = /^(invalid_blocks\w*|invalid_arguments|response_40[04])$/;

/** Of an answer from a `response_url`, Bolt keeps only the status. */
const codeOf = (error: unknown): string =>
  error instanceof RespondError ? `response_${error.statusCode}` : toDeliveryError(error).code;

/**
 * Sends a message or a view, and again without rich text if Slack refuses its layout. Each is tried in full
 * first, so that one agent's odd text cannot make the cards of the others plain.
 */
export function createFallback(log: Logger) {
  let logged = false;
  return async <Payload extends { blocks: AnyBlock[] }, Answer>(
    payload: Payload,
    send: (payload: Payload) => Promise<Answer>,
  ): Promise<Answer> => {
    try {
      return await send(payload);
    } catch (refusal) {
      const code = codeOf(refusal);
      if (!BAD_LAYOUT.test(code)) throw refusal;
      const blocks = withoutRichText(payload.blocks as KnownBlock[]);
      const answer = await send({ ...payload, blocks }).catch((error) => {
        // After the first refusal, a smaller view may still be taken.
        throw toDeliveryError(error).failure === 'refused' ? refusal : error;
      });
      if (!logged)
        log.warn(
          { platform: 'slack', code },
          'Slack refused rich text, so plain text is sent where it does. Run signoff check --live',
        );
      logged = true;
      return answer;
    }
  };
}
