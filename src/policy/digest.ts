import { hash } from 'node:crypto';
import stringify from 'safe-stable-stringify';

/** RFC 8785 JSON, which is JavaScript's own with each object's keys in the order of their code units. */
export const canonicalJson = (value: unknown): string => stringify(value) ?? '';

/** SHA-256, in hex, of a value's RFC 8785 JSON. */
export const digestOf = (value: unknown): string => hash('sha256', canonicalJson(value));
