import type { RequestListener } from 'node:http';
import type { AnyRoute } from '../api/route.ts';
import type { Chat } from '../chat/feature.ts';
import type { Config } from '../config/schema/index.ts';
import type { Settings } from '../config/settings.ts';
import type { Runner } from '../runner/index.ts';
import type { JobHandlers } from '../worker/outbox.ts';
import type { Sweep } from '../worker/ticker.ts';

export interface Context extends Chat {
  settings: Settings;
  runner: Runner;
  /** What this process's file says. A part is made before that is activated, and must write nothing until then. */
  config: Config;
  /** Another config is active. */
  changesConfig: boolean;
  /** Resolves once the process may act on requests, and rejects if it never will. */
  started: Promise<void>;
}

/** What one feature adds to the server. */
export interface Part {
  routes?: AnyRoute[];
  /** By path, or by a prefix that ends in `/`. Each gets its requests with the body unread. */
  listeners?: Record<string, RequestListener>;
  jobs?: JobHandlers;
  sweeps?: Sweep[];
  /** Once the config is settled: at the start, and at each reload. A sweep makes up for a failure. */
  onConfig?(): Promise<void>;
  /** When the server begins to drain: end whatever would hold a connection open. */
  drain?(): void;
  /** After the last request and job. */
  stop?(): Promise<void>;
}

export type PartMaker = (context: Context) => Part | Promise<Part>;
