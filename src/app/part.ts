import type { RequestListener } from 'node:http';
import type { AnyRoute } from '../api/route.ts';
import type { Chat } from '../chat/feature.ts';
import type { Settings } from '../config/settings.ts';
import type { Runner } from '../runner/index.ts';
import type { JobHandlers } from '../worker/outbox.ts';
import type { Sweep } from '../worker/ticker.ts';

export interface Context extends Chat {
  settings: Settings;
  runner: Runner;
}

/** What one feature adds to the server. */
export interface Part {
  routes?: AnyRoute[];
  /** By path, or by a prefix that ends in `/`. Each gets its requests with the body unread. */
  listeners?: Record<string, RequestListener>;
  jobs?: JobHandlers;
  sweeps?: Sweep[];
  /** After this process has activated a config: at the start, and at each reload. */
  onConfig?(): Promise<void>;
  /** When the server begins to drain: end whatever would hold a connection open. */
  drain?(): void;
  /** After the last request and job. */
  stop?(): Promise<void>;
}

export type PartMaker = (context: Context) => Part | Promise<Part>;
