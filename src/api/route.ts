import type { IncomingHttpHeaders } from 'node:http';
import type { z } from 'zod';
import type { Core } from '../operations/core/core.ts';
import type { Wait } from '../operations/core/signals.ts';
import type { Caller } from '../rules/facts.ts';

export interface Exchange<Body, Query> {
  core: Core;
  /** Who presented an agent's key. Empty on other routes. */
  caller: Caller;
  /** The path's one parameter. */
  id: string;
  body: Body;
  query: Query;
  headers: IncomingHttpHeaders;
  /** Where the connection comes from, which may be a proxy. Empty on an agent's routes. */
  address: string;
  /** Set when the request says `?wait=`. */
  wait: Wait | undefined;
  /** For an answer other than 200 with JSON. */
  respond(status: number, contentType?: string, headers?: Record<string, string>): void;
}

export interface Route<Body = never, Query = never> {
  method: 'GET' | 'POST' | 'DELETE';
  path: string;
  summary: string;
  /** Whose key opens it: an agent's by default. The admin key opens `audit` routes too. */
  key?: 'admin' | 'audit' | 'none';
  body?: z.ZodType<Body>;
  query?: z.ZodType<Query>;
  /** For a signed body, which stays unparsed: checks it, and names the event source whose share it uses. */
  signedBy?(exchange: Exchange<Body, Query>): string;
  /**
   * If unset, an agent's requests run one at a time. `concurrent` is for an operation that batches or queues its
   * own statements. `urgent` is concurrent, and is accepted even when the agent is past its share.
   */
  runs?: 'concurrent' | 'urgent';
  /** For OpenAPI only. */
  response?: z.ZodType;
  /** It answers 201 for something new, and 200 for the same again unless it `always` creates. */
  creates?: true | 'always';
  /** JSON, text or a stream. A thrown `Problem` becomes a problem document. */
  handle(exchange: Exchange<Body, Query>): unknown;
}

export type AnyRoute = Route<unknown, unknown>;

/** Ties a handler's types to its schemas. */
export const route = <Body, Query>(definition: Route<Body, Query>): AnyRoute => definition;
