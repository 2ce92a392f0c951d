import { Readable } from 'node:stream';
import type { Chat } from '../chat/feature.ts';
import { platformHealth } from '../chat/health.ts';
import { dossierOf } from '../operations/audit/dossier.ts';
import { evidenceOf } from '../operations/audit/evidence.ts';
import { exportEvents } from '../operations/audit/export.ts';
import { historyOf } from '../operations/audit/history.ts';
import type { Sealer } from '../operations/audit/sealer.ts';
import type { Core } from '../operations/core/core.ts';
import { METRICS_TYPE, scrape } from '../operations/metrics/scrape.ts';
import { exportQuery, historyQuery, jsonLines, showQuery } from '../wire/audit.ts';
import { route } from './route.ts';

const JSON_LINES = 'application/x-ndjson; charset=utf-8';

export const auditRoutes = (sealer: Sealer, chat: Chat) => [
  route({
    method: 'GET',
    path: '/metrics',
    summary: 'Figures for Prometheus',
    key: 'audit',
    async handle({ core, respond }) {
      const [platforms] = await Promise.all([platformHealth(chat), sealer.seal()]);
      const text = await scrape(core, platforms);
      respond(200, METRICS_TYPE);
      return text;
    },
  }),
  route({
    method: 'GET',
    path: '/audit/chain',
    summary: 'Every sealed event and seal as JSON Lines, for `signoff audit verify` to check',
    key: 'audit',
    async handle({ core, respond }) {
      await sealer.seal();
      async function* lines() {
        for await (const page of evidenceOf(core, sealer.key)) yield jsonLines(page);
      }
      respond(200, JSON_LINES);
      return streamOf(core, lines());
    },
  }),
  route({
    method: 'GET',
    path: '/audit/events',
    summary: 'The ledger as JSON Lines or CSV, oldest first',
    key: 'audit',
    query: exportQuery,
    async handle({ core, query, respond }) {
      const chunks = await exportEvents(core, query);
      respond(200, query.format === 'csv' ? 'text/csv; charset=utf-8' : JSON_LINES);
      return streamOf(core, chunks);
    },
  }),
  route({
    method: 'GET',
    path: '/audit/calls',
    summary:
      'Pages of the stored calls as JSON Lines, for `signoff replay`, `report` and `audit calls` to read',
    key: 'audit',
    query: historyQuery,
    async handle({ core, query, respond }) {
      const pages = await historyOf(core, query);
      async function* lines() {
        for await (const page of pages) yield `${JSON.stringify(page)}\n`;
      }
      respond(200, JSON_LINES);
      return streamOf(core, lines());
    },
  }),
  route({
    method: 'GET',
    path: '/audit/calls/:call',
    summary: 'One call, by its ref or call_id: its documents, its policy, who saw it and who answered',
    key: 'audit',
    query: showQuery,
    handle: ({ core, id, query }) => dossierOf(core, id, query.agent),
  }),
];

/** A failure half way breaks the connection, so a reader never takes a part for the whole. */
const streamOf = ({ log }: Core, chunks: AsyncIterable<string>): Readable =>
  Readable.from(chunks, { objectMode: false }).on('error', (err) =>
    log.warn({ err }, 'An audit stream broke off'),
  );
