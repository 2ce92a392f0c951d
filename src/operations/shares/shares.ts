import type { ServerResponse } from 'node:http';
import type { Rulebook } from '../../config/rulebook.ts';
import { shareOf } from '../../config/schema/share.ts';
import { pastShare } from '../../rules/shares.ts';
import { entryOf } from '../../rules/triggers/trigger.ts';
import type { Problem } from '../../wire/problems.ts';
import { Queues } from '../queues.ts';
import { Pacer } from './pacer.ts';

const MEBIBYTE = 1024 * 1024;
/** What a request weighs, where a held long poll weighs 1. */
export const WEIGHT = 10;

/** What one sender has in flight in this process. */
export class Share {
  weight = 0;
  bytes = 0;
  readonly pacer = new Pacer();
  /** What is urgent waits only behind its like. */
  readonly urgentPacer = new Pacer();
  /** Oldest first, with the bytes that closing each would free. */
  #closable: Map<ServerResponse, number> | undefined;
  #closableBytes = 0;

  constructor(
    readonly shares: Shares,
    readonly kind: 'agent' | 'source' | 'strangers',
    readonly name: string,
  ) {}

  get hasClosable(): boolean {
    return this.#closableBytes > 0;
  }

  get isPastBytes(): boolean {
    return this.bytes > this.#limit('mebibytes') * MEBIBYTE;
  }

  /** Undefined while it is within its share. Strangers are never refused, or one could shut out the rest. */
  refusal(): Problem | undefined {
    if (this.kind === 'strangers') return undefined;
    const requests = this.#limit('requests');
    if (this.weight > requests * WEIGHT) return pastShare(this.name, 'requests', requests);
    return this.isPastBytes ? pastShare(this.name, 'mebibytes', this.#limit('mebibytes')) : undefined;
  }

  /** For bytes that cannot be refused. Once those alone pass the share, the oldest lose their connections. */
  addClosable(response: ServerResponse, bytes: number): void {
    this.#closable ??= new Map();
    this.#closableBytes += bytes;
    this.#closable.set(response, (this.#closable.get(response) ?? 0) + bytes);
    for (const oldest of this.#closable.keys()) {
      if (oldest === response || this.#closableBytes <= this.#limit('mebibytes') * MEBIBYTE) return;
      this.removeClosable(oldest);
      oldest.destroy();
    }
  }

  removeClosable(response: ServerResponse): void {
    this.#closableBytes -= this.#closable?.get(response) ?? 0;
    this.#closable?.delete(response);
  }

  #limit(name: 'requests' | 'mebibytes'): number {
    const rulebook = this.shares.rulebook();
    if (this.kind === 'agent') return shareOf(rulebook.agent(this.name), name);
    return shareOf(entryOf(rulebook.config.event_sources, this.name), name);
  }
}

export class Shares {
  /** By agent, for bodies that are read one at a time. */
  readonly uploads = new Queues();
  /** Whoever has shown no agent's key and no source's signature. */
  readonly strangers = new Share(this, 'strangers', '');
  readonly #known = { agent: new Map<string, Share>(), source: new Map<string, Share>() };

  constructor(readonly rulebook: () => Rulebook) {}

  of(kind: 'agent' | 'source', name: string): Share {
    const known = this.#known[kind].get(name);
    if (known) return known;
    const share = new Share(this, kind, name);
    this.#known[kind].set(name, share);
    return share;
  }
}
