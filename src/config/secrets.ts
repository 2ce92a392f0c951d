import crypto from 'node:crypto';
import { readFileSync } from 'node:fs';
import { unescape as percentDecoded } from 'node:querystring';
import { type Env, variablesIn } from './expand.ts';
import { isDeferred, mapStrings } from './outline.ts';
import { isPublicValue } from './public-values.ts';
import { keysOf } from './schema/agents.ts';
import type { Config } from './schema/index.ts';

const MIN_LENGTH = 8;
/** A password such as `postgres` cannot be told from the word, and hiding it would wreck ordinary text. */
const PLAIN_WORD = /^[A-Za-z][a-z]{0,10}$/;
const MASK = '[secret]';

/** Each character moves the hash four bits along, so the 32-bit hash covers just the last eight. */
const roll = (hash: number, code: number) => ((hash << 4) + Math.imul(code, 0x9e3779b1)) | 0;
const FILTER_BITS = 20;
const slotOf = (hash: number) => Math.imul(hash, 0x85ebca6b) >>> (32 - FILTER_BITS);

/** Finds known secrets in one pass over a text, however many there are. */
export class Secrets {
  readonly #forms = new Set<string>();
  /** The lengths of the forms, by the hash of their last eight characters. */
  readonly #lengths = new Map<number, number[]>();
  /** A bit for each hash in `#lengths`, which is much quicker to ask. */
  readonly #filter = new Uint8Array(2 ** FILTER_BITS / 8);

  constructor(values: Iterable<string>) {
    for (const value of values) this.add(value);
  }

  add(value: string): void {
    const secret = value.trim();
    if (secret.length < MIN_LENGTH || PLAIN_WORD.test(secret) || this.#forms.has(secret)) return;
    for (const form of formsOf(secret)) {
      let hash = 0;
      for (let at = form.length - MIN_LENGTH; at < form.length; at++) hash = roll(hash, form.charCodeAt(at));
      const slot = slotOf(hash);
      this.#filter[slot >>> 3] = (this.#filter[slot >>> 3] ?? 0) | (1 << (slot & 7));
      const lengths = this.#lengths.get(hash) ?? [];
      if (!lengths.includes(form.length)) this.#lengths.set(hash, lengths.concat(form.length));
      this.#forms.add(form);
    }
  }

  foundIn(text: string): boolean {
    return this.#spansIn(text).length > 0;
  }

  scrub(text: string): string {
    let clean = '';
    let from = 0;
    for (const [start, end] of this.#spansIn(text)) {
      clean += text.slice(from, start) + MASK;
      from = end;
    }
    return clean + text.slice(from);
  }

  /** In order, with overlapping finds joined, so that masking one leaves no part of another. */
  #spansIn(text: string): [start: number, end: number][] {
    const spans: [number, number][] = [];
    const filter = this.#filter;
    for (let end = 1, hash = 0; end <= text.length; end++) {
      hash = roll(hash, text.charCodeAt(end - 1));
      const slot = slotOf(hash);
      if (((filter[slot >>> 3] ?? 0) & (1 << (slot & 7))) === 0) continue;
      for (const length of this.#lengths.get(hash) ?? []) {
        let start = end - length;
        if (start < 0 || !this.#forms.has(text.slice(start, end))) continue;
        for (let last = spans.at(-1); last && last[1] > start; last = spans.at(-1)) {
          start = Math.min(start, last[0]);
          spans.pop();
        }
        spans.push([start, end]);
      }
    }
    return spans;
  }
}

/** The ways in which a secret turns up when an API or an agent repeats it. */
function formsOf(secret: string): Set<string> {
  const inJson = (text: string) => JSON.stringify(text).slice(1, -1);
  const json = inJson(secret);
  const inUrls = [
    encodeURIComponent(secret.toWellFormed()),
    new URLSearchParams({ s: secret }).toString().slice(2),
  ];
  return new Set([
    secret,
    json,
    inJson(json),
    json.replaceAll('/', '\\/'),
    ...inUrls.flatMap((form) => [
      form,
      form.replaceAll('%2F', '/'),
      form.replace(/%../g, (code) => code.toLowerCase()),
    ]),
    ...base64Forms(secret),
  ]);
}

/** Inside longer base64 a secret starts at one of three offsets, and shares its outer characters. */
function base64Forms(secret: string): string[] {
  return [0, 1, 2].flatMap((offset) => {
    const bytes = Buffer.from(' '.repeat(offset) + secret);
    return (['base64', 'base64url'] as const).flatMap((alphabet) => {
      const text = bytes.toString(alphabet);
      const own = text.slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
      return offset === 0 ? [text, own] : [own];
    });
  });
}

/** How an agent's key is kept in the config. */
export const hashKey = (key: string): string => crypto.hash('sha256', key);

/** The secrets that a config refers to, as far as this process's environment and files hold them. */
export function secretsOf(config: Config, env: Env): string[] {
  const hashes = new Set(Object.values(config.agents).flatMap(keysOf));
  const values = Object.values(env).filter((value) => value && hashes.has(hashKey(value.trim())));
  for (const credential of Object.values(config.credentials)) {
    if (credential.env) values.push(env[credential.env]);
    if (credential.file) values.push(contentOf(credential.file));
  }
  mapStrings(config, (text, path) => {
    if (!text.includes('${') || !isDeferred(path)) return;
    for (const name of variablesIn(text)) {
      const value = env[name]?.trim() ?? '';
      // The setting's own name counts, as does the flag in `--token=${NAME}`.
      const names = [name, String(path.at(-1)), text.slice(0, text.indexOf('${'))];
      if (!isPublicValue(value, names)) values.push(value);
    }
  });
  const secrets = [...values, ...values.map(passwordIn)].flatMap((value) => value?.trim() || []);
  // A signing key is as secret without its prefix.
  return [...new Set([...secrets, ...secrets.map((secret) => secret.replace(/^whsec_/, ''))])];
}

/** The password of a URL such as a database's, which a program may repeat by itself. */
export function passwordIn(url = ''): string | undefined {
  const password = URL.parse(url.trim())?.password;
  return password && percentDecoded(password);
}

/** A credential's file may appear later; its use is what fails without it. */
function contentOf(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return undefined;
  }
}
