import type { EventSource, PlainHmac } from '../../config/schema/triggers.ts';
import { valueAt } from '../../policy/pointer.ts';

/** By lower-case name. */
export type Headers = Record<string, string | undefined>;

/** How one kind of sender signs and names its events. */
export interface Sender extends Pick<PlainHmac, 'encoding' | 'algorithm'> {
  /** The HMAC's key, where that is not the secret's own text. */
  key?(secret: string): Buffer;
  signing(headers: Headers): {
    /** One for each secret that the sender has in use. */
    signatures: string[];
    /** What it signs before the body. */
    preamble?: string;
    /** The time that it signs, in seconds. */
    time?: number;
  };
  /** Its own id for an event, from what it has signed. */
  id?(event: unknown, headers: Headers): unknown;
  /** What its log calls a delivery. It signs no such name, so that cannot tell a new event from a replayed one. */
  deliveryHeader?: string;
  /** Whether this only tests the address or tells of the subscription. */
  isPing?(event: unknown): boolean;
}

/** The values in a header such as `t=1,v1=a,v1=b` that follow this label. */
const labelled = (label: string, header = '', separator = ','): string[] =>
  header.split(separator).flatMap((part) => (part.startsWith(label) ? part.slice(label.length) : []));

const standardHeader = (headers: Headers, name: string): string =>
  headers[`webhook-${name}`] ?? headers[`svix-${name}`] ?? '';

const SENDERS = {
  standard: {
    encoding: 'base64',
    key: (secret) => Buffer.from(secret.replace(/^whsec_/, ''), 'base64'),
    signing(headers) {
      const time = Number.parseInt(standardHeader(headers, 'timestamp'), 10);
      const signatures = labelled('v1,', standardHeader(headers, 'signature'), ' ');
      return { signatures, preamble: `${standardHeader(headers, 'id')}.${time}.`, time };
    },
    id: (_event, headers) => standardHeader(headers, 'id'),
  },
  github: {
    encoding: 'hex',
    signing: (headers) => ({ signatures: labelled('sha256=', headers['x-hub-signature-256']) }),
    deliveryHeader: 'x-github-delivery',
    isPing: (event) => valueAt(event, '/zen') !== undefined,
  },
  stripe: {
    encoding: 'hex',
    signing({ 'stripe-signature': header }) {
      const [time] = labelled('t=', header);
      return { signatures: labelled('v1=', header), preamble: `${time}.`, time: Number(time) };
    },
    id: (event) => valueAt(event, '/id'),
    isPing: (event) => valueAt(event, '/type') === 'v2.core.event_destination.ping',
  },
  slack: {
    encoding: 'hex',
    signing: ({ 'x-slack-signature': header, 'x-slack-request-timestamp': time }) => ({
      signatures: labelled('v0=', header),
      preamble: `v0:${time}:`,
      time: Number(time),
    }),
    id: (event) => valueAt(event, '/event_id'),
    isPing: (event) => valueAt(event, '/type') === 'app_rate_limited',
  },
} satisfies Record<string, Sender>;

/** It may list several signatures, and put a label such as `sha256=` or `v1=` before each. */
const plainSender = ({ header, ...hmac }: PlainHmac): Sender => ({
  ...hmac,
  signing: ({ [header.toLowerCase()]: list = '' }) => ({
    signatures: list.split(/[\s,;]+/).map((one) => one.replace(/^[\w-]{1,12}=/, '')),
  }),
});

export const senderOf = ({ signature = 'standard' }: EventSource): Sender =>
  typeof signature === 'string' ? SENDERS[signature] : plainSender(signature);
