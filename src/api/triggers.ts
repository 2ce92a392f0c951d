import { receiveEvent } from '../operations/triggers/receive.ts';
import { deleteSchedule, listSchedules } from '../operations/triggers/requested.ts';
import { type Delivery, signerOf } from '../operations/triggers/signature.ts';
import { eventRecord, scheduleList, scheduleRecord } from '../wire/triggers.ts';
import { type Exchange, route } from './route.ts';

const deliveryOf = ({ id, headers, body }: Exchange<unknown, unknown>): Delivery => ({
  source: id,
  // Node gives a list only for Set-Cookie, which no request has.
  headers: headers as Delivery['headers'],
  bytes: Buffer.isBuffer(body) ? body : Buffer.alloc(0),
});

export const triggerRoutes = [
  route({
    method: 'GET',
    path: '/v1/schedules',
    summary: 'List the agent’s schedules. A call to the tool signoff.schedule asks for a new one',
    response: scheduleList,
    handle: async ({ core, caller }) => ({ schedules: await listSchedules(core, caller) }),
  }),
  route({
    method: 'DELETE',
    path: '/v1/schedules/:name',
    summary: 'Delete a schedule that the agent asked for. A run under way goes on',
    response: scheduleRecord,
    handle: ({ core, caller, id }) => deleteSchedule(core, caller, id),
  }),
  route({
    method: 'POST',
    path: '/v1/events/:source',
    summary: 'Deliver an event, as JSON or a form, signed as its source’s `signature` setting says',
    key: 'none',
    signedBy(exchange) {
      signerOf(exchange.core, deliveryOf(exchange));
      return exchange.id;
    },
    response: eventRecord,
    async handle(exchange) {
      const { body, headers } = await receiveEvent(exchange.core, deliveryOf(exchange));
      exchange.respond(200, undefined, headers);
      return body;
    },
  }),
];
