import { readdirSync, readFileSync } from 'node:fs';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import { extname } from 'node:path';
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { reportSince } from '../operations/audit/report.ts';
import type { Core } from '../operations/core/core.ts';
import { REPORT_POLICY, reportPage } from '../report/page.ts';
import type { Stage } from './stage.ts';

/** The page needs no build, so src/ and dist/ both serve it from where it is written. */
const PAGE = new URL('../../src/playground/page/', import.meta.url);
const RENDERER = createRequire(import.meta.url).resolve('adaptivecards/dist/adaptivecards.js');
const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
};
const HEADERS = {
  'content-security-policy':
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};
const MAX_BODY_BYTES = 2 ** 21;

/** Whoever can use the page can approve as anyone, so no other site may reach it, not even by a rebound name. */
function isOwn({ headers, method, socket, url }: IncomingMessage): boolean {
  const hosts = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${socket.localPort}`).host);
  if (!hosts.includes(headers.host ?? '')) return false;
  if (method !== 'GET') return headers.origin === `http://${headers.host}`;
  return url === '/' || ['same-origin', 'none'].includes(headers['sec-fetch-site'] ?? 'none');
}

function send(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { ...HEADERS, 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** The page, its live screen and what a person does on it. */
export function site(stage: Stage, core: Core): RequestListener {
  const files = new Map<string, URL | string>([
    ...readdirSync(PAGE)
      .filter((name) => extname(name) in TYPES)
      .map((name) => [`/${name}`, new URL(name, PAGE)] as const),
    ['/adaptivecards.js', RENDERER],
  ]);

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!isOwn(request)) return send(response, 403, { notice: 'Only the playground’s own page may ask.' });
    const { pathname, searchParams } = new URL(request.url ?? '/', 'http://localhost');
    if (request.method === 'POST' && pathname === '/act') {
      if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES))
        return send(response, 413, { notice: 'That is over 2 MiB.' });
      return send(response, 200, await stage.act(await json(request)));
    }
    if (pathname === '/setup') return send(response, 200, stage.setup);
    if (pathname === '/live') return stream(stage, Object.fromEntries(searchParams), response);
    if (pathname === '/report') {
      const page = reportPage(await reportSince(core));
      const own = { 'content-type': TYPES['.html'], 'content-security-policy': REPORT_POLICY };
      return void response.writeHead(200, { ...HEADERS, ...own }).end(page);
    }
    const name = pathname === '/' ? '/index.html' : pathname;
    const file = files.get(name);
    if (!file) return send(response, 404, { notice: 'There is no such page.' });
    response.writeHead(200, { ...HEADERS, 'content-type': TYPES[extname(name)] }).end(readFileSync(file));
  }

  return (request, response) =>
    serve(request, response).catch((error: Error) =>
      send(response, 400, { notice: error instanceof z.ZodError ? z.prettifyError(error) : error.message }),
    );
}

function stream(stage: Stage, query: unknown, response: ServerResponse): void {
  let sent = '';
  const stop = stage.watch(query, (screen) => {
    const data = JSON.stringify(screen);
    if (!response.headersSent) response.writeHead(200, { ...HEADERS, 'content-type': 'text/event-stream' });
    if (data !== sent) response.write(`data: ${data}\n\n`);
    sent = data;
  });
  response.on('close', stop);
}
