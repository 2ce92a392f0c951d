import { Webhook } from 'standardwebhooks';
import { isObject } from '../../policy/subschemas.ts';
import { senderOf } from '../../rules/triggers/senders.ts';
import type { EventRecord } from '../../wire/triggers.ts';
import type { Core } from '../core/core.ts';
import { scrubbed } from '../secrets.ts';
import { readBody } from './body.ts';
import { offerEvent } from './offer.ts';
import { type Delivery, signerOf } from './signature.ts';

export interface Answer {
  body: EventRecord;
  headers?: Record<string, string>;
}

/** Answers a sender that is testing the address, and offers any other signed event to the source's triggers. */
export async function receiveEvent(core: Core, delivery: Delivery): Promise<Answer> {
  const { source, secret } = signerOf(core, delivery);
  const { signature = 'standard' } = source;
  const { 'webhook-challenge': challenge } = delivery.headers;
  if (signature === 'standard' && challenge) {
    const response = new Webhook(secret).endpointVerificationResponse(challenge);
    return { body: { triggers: [] }, headers: { 'webhook-challenge-response': response } };
  }
  const event = readBody(delivery);
  if (signature === 'slack' && isObject(event)) {
    if (event.type === 'url_verification')
      return { body: { triggers: [], challenge: String(event.challenge) } };
    // The app's verification token, a secret that Slack puts in every event.
    delete event.token;
  }
  if (senderOf(source).isPing?.(event)) return { body: { triggers: [] } };
  const triggers = await offerEvent(
    core,
    delivery.source,
    source,
    scrubbed(core, { event, headers: delivery.headers }),
  );
  // The config changed on the way, and with it perhaps the secret, the filters or the tools.
  return triggers ? { body: { triggers } } : receiveEvent(core, delivery);
}
