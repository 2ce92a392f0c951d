import { receiveEvent } from '../operations/triggers/receive.ts';
import { deleteSchedule, listSchedules } from '../operations/triggers/requested.ts';
import { eventRecord, scheduleList, scheduleRecord } from '../wire/triggers.ts';
import { route } from './route.ts';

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
    summary:
      'Deliver a JSON event, signed as a Standard Webhook: webhook-id, webhook-timestamp, webhook-signature',
    key: 'none',
    raw: true,
    response: eventRecord,
    handle: ({ core, id, headers, body }) =>
      receiveEvent(core, { source: id, headers, bytes: Buffer.isBuffer(body) ? body : Buffer.alloc(0) }),
  }),
];
