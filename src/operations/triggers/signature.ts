import type { IncomingHttpHeaders } from 'node:http';
import { Webhook, WebhookVerificationError } from 'standardwebhooks';
import { expand } from '../../config/expand.ts';
import type { EventSource } from '../../config/schema/triggers.ts';
import { entryOf } from '../../rules/triggers/trigger.ts';
import { Problem } from '../../wire/problems.ts';
import type { Core } from '../core/core.ts';

export interface Delivery {
  source: string;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
}

const unsigned = () =>
  new Problem(
    'unauthorized',
    'Send webhook-id, webhook-timestamp and webhook-signature, signed within five minutes with the secret of a source in the config.',
  );

/** The source that signed it. An unknown source and a wrong signature get the same answer. */
export function signerOf(core: Core, { source: name, headers, bytes }: Delivery): EventSource {
  const source = entryOf(core.rulebook.config.event_sources, name);
  if (!source) throw unsigned();
  try {
    new Webhook(expand(source.secret, core.env).trim()).verify(bytes, headers as Record<string, string>, {
      jsonParse: false,
    });
  } catch (error) {
    throw error instanceof WebhookVerificationError ? unsigned() : error;
  }
  return source;
}
