import { createHmac, timingSafeEqual } from 'node:crypto';
import { expand } from '../../config/expand.ts';
import type { EventSource } from '../../config/schema/triggers.ts';
import { type Headers, senderOf } from '../../rules/triggers/senders.ts';
import { entryOf } from '../../rules/triggers/trigger.ts';
import { Problem } from '../../wire/problems.ts';
import type { Core } from '../core/core.ts';

export interface Delivery {
  source: string;
  headers: Headers;
  bytes: Buffer;
}

const TOLERANCE_SECONDS = 300;

const unsigned = () =>
  new Problem(
    'unauthorized',
    'No event source of this name signed this. Check the name in the URL, and the source’s secret and signature settings.',
  );

/** The source that signed it, and with which secret. An unknown source and a wrong signature get the same answer. */
export function signerOf(
  core: Core,
  { source: name, headers, bytes }: Delivery,
): { source: EventSource; secret: string } {
  const source = entryOf(core.rulebook.config.event_sources, name);
  if (!source) throw unsigned();
  const { signing, key, encoding, algorithm = 'sha256' } = senderOf(source);
  const { signatures, preamble = '', time } = signing(headers);
  // Libraries differ in the case of hex, and in whether they pad base64.
  const comparable = (signature: string) =>
    Buffer.from(encoding === 'hex' ? signature.toLowerCase() : signature.replace(/==?$/, ''));
  const given = signatures.map(comparable);
  const secret = [source.secret]
    .flat()
    .map((variable) => expand(variable, core.env).trim())
    .find((one) => {
      const hmac = createHmac(algorithm, key?.(one) ?? one);
      const expected = comparable(hmac.update(preamble).update(bytes).digest(encoding));
      return given.some(
        (signature) => signature.length === expected.length && timingSafeEqual(signature, expected),
      );
    });
  if (!secret) throw unsigned();
  if (time !== undefined && !(Math.abs(Date.now() / 1_000 - time) <= TOLERANCE_SECONDS))
    throw new Problem(
      'unauthorized',
      'It was signed more than five minutes from now. Check both clocks, and sign it again.',
    );
  return { source, secret };
}
