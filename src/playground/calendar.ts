import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { serveOnLoopback } from './loopback.ts';

interface CalendarEvent {
  id: string;
  title: string;
  start: string;
  end: string;
  attendees: string[];
}

type Answer = [status: number, body?: unknown];

/** A sample calendar service on loopback. It keeps its events in memory and invites nobody. */
export async function startCalendar({ port = 0, token = `sample-calendar-${randomUUID()}` } = {}) {
  const events = new Map<string, CalendarEvent>();

  async function answer(request: IncomingMessage): Promise<Answer> {
    if (request.headers.authorization !== `Bearer ${token}`) return [401, { error: 'unknown token' }];
    const [, collection, id, detail] = new URL(request.url ?? '', 'http://127.0.0.1').pathname.split('/');
    if (collection !== 'events') return [404, { error: 'no such path' }];
    if (id === undefined) return request.method === 'POST' ? create(request) : [200, [...events.values()]];

    const event = events.get(id);
    if (!event) return [404, { error: 'no such event' }];
    if (detail === 'cancellation')
      return [200, { cancels: event.title, start: event.start, notifies: event.attendees }];
    if (request.method !== 'DELETE') return [200, event];
    events.delete(id);
    return [204];
  }

  /** An event's id is its request's idempotency key, so it can be found even if the answer is lost. */
  async function create(request: IncomingMessage): Promise<Answer> {
    const { title, start, end, attendees = [] } = (await json(request)) as CalendarEvent;
    if (!(Date.parse(start) < Date.parse(end))) return [422, { error: 'an event must end after it starts' }];
    const id = String(request.headers['idempotency-key'] ?? randomUUID());
    if (!events.has(id)) events.set(id, { id, title, start, end, attendees });
    return [201, events.get(id)];
  }

  const server = await serveOnLoopback(port, async (request, response) => {
    const [status, body] = await answer(request).catch((): Answer => [400, { error: 'not a JSON object' }]);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  return { ...server, events, env: { CALENDAR_URL: server.url, CALENDAR_TOKEN: token } };
}
