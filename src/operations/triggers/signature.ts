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
    verifierOf(core, name, source).verify(bytes, headers as Record<string, string>, { jsonParse: false });
  } catch (error) {
    throw error instanceof WebhookVerificationError ? unsigned() : error;
  }
  return source;
}

/** Says so before the first event is turned away. */
export function reportBadSecrets(core: Core): void {
  for (const [name, source] of Object.entries(core.rulebook.config.event_sources)) {
    try {
      verifierOf(core, name, source);
    } catch (err) {
      core.log.error({ err }, 'An event source cannot be verified, so its events are refused');
    }
  }
}

function verifierOf({ env, secrets }: Core, name: string, { secret }: EventSource): Webhook {
  const value = expand(secret, env);
  // The key is as secret without its prefix.
  secrets.add(value.trim().replace(/^whsec_/, ''));
  try {
    return new Webhook(value);
  } catch {
    throw new Error(`event_sources.${name}.secret: ${secret} must be whsec_ and then base64`);
  }
}
