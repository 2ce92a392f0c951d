import { hash } from 'node:crypto';
import canonicalize from 'canonicalize';

/** SHA-256, in hex, of a value's RFC 8785 JSON. */
export const digestOf = (value: unknown): string => hash('sha256', canonicalize(value) ?? '');
