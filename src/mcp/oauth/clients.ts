import { createHmac, hash, randomBytes } from 'node:crypto';
import { z } from 'zod';
import { url } from '../../config/schema/primitives.ts';
import { hashKey } from '../../config/secrets.ts';
import { LOOPBACK } from './addresses.ts';

export const AUTH_METHODS = ['none', 'client_secret_basic', 'client_secret_post'] as const;

/** Registering stores nothing. A client's id holds what it registered, signed, so every replica knows it. */
export interface RegisteredClient {
  id: string;
  name: string;
  /** As `digestOfRedirect` gives them, which keeps the id short. */
  redirects: string[];
  secret: string | undefined;
}

export const registration = z.object({
  client_name: z
    .string()
    .trim()
    .nullish()
    .transform((text) => (text || 'An app with no name').slice(0, 100).toWellFormed().replaceAll('\0', '')),
  redirect_uris: z.array(z.string()).min(1).max(10),
  token_endpoint_auth_method: z.enum(AUTH_METHODS).catch('none'),
});

/** HTTPS or loopback, in ASCII, and short enough for chat to show whole. */
export const isSafeRedirect = (uri: string): boolean =>
  /^[!-~]{1,300}$/.test(uri) && !uri.includes('#') && url.safeParse(uri).success;

/** A program on someone's computer listens on whichever port is free, so there the port does not count. */
function digestOfRedirect(uri: string): string {
  const compared = LOOPBACK.test(new URL(uri).hostname)
    ? uri.replace(/^(http:\/\/[^/?]+?):\d+(?=[/?]|$)/, '$1')
    : uri;
  return hash('sha256', compared, 'base64url').slice(0, 22);
}

export const mayRedirect = ({ redirects }: RegisteredClient, uri: string): boolean =>
  isSafeRedirect(uri) && redirects.includes(digestOfRedirect(uri));

const sign = (key: string, purpose: string, text: string): string =>
  createHmac('sha256', key).update(`oauth ${purpose}\0${text}`).digest('base64url');

const idOf = (key: string, body: string): string => `${body}.${sign(key, 'client', body).slice(0, 22)}`;

/** Digests are compared, so the time that it takes says nothing of the text. */
export const isSame = (one: string, other: string): boolean => hashKey(one) === hashKey(other);

type Contents = [name: string, redirects: string[], hasSecret: boolean, nonce: string];

export function newClient(key: string, name: string, uris: string[], hasSecret: boolean): RegisteredClient {
  // Without the nonce, anyone could learn a client's secret by registering the same again.
  const contents: Contents = [
    name,
    uris.map(digestOfRedirect),
    hasSecret,
    randomBytes(9).toString('base64url'),
  ];
  return clientOf(key, idOf(key, Buffer.from(JSON.stringify(contents)).toString('base64url')), contents);
}

export function findClient(key: string, id: string): RegisteredClient | undefined {
  const [body = ''] = id.split('.');
  if (!isSame(id, idOf(key, body))) return undefined;
  return clientOf(key, id, JSON.parse(Buffer.from(body, 'base64url').toString()));
}

function clientOf(key: string, id: string, [name, redirects, hasSecret]: Contents): RegisteredClient {
  return { id, name, redirects, secret: hasSecret ? sign(key, 'secret', id) : undefined };
}
