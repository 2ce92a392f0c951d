import { createTask } from '../operations/tasks/create.ts';
import { beat } from '../operations/tasks/heartbeat.ts';
import { listTasks, readTask, readTaskEvents } from '../operations/tasks/read.ts';
import { closeSession } from '../operations/tasks/session.ts';
import { finishTask, leaseTask, narrowIntent, releaseTask } from '../operations/tasks/work.ts';
import { isoTime, waitQuery } from '../wire/primitives.ts';
import * as wire from '../wire/tasks.ts';
import { route } from './route.ts';

export const taskRoutes = [
  route({
    method: 'POST',
    path: '/v1/tasks',
    summary: 'Create a task',
    body: wire.taskRequest,
    response: wire.taskRecord,
    creates: true,
    async handle({ core, caller, body, respond }) {
      if (await createTask(core, caller, body)) respond(201);
      return readTask(core, caller, body.task_id);
    },
  }),
  route({
    method: 'GET',
    path: '/v1/tasks',
    summary: 'List up to 100 tasks. With state=ready, this is how work reaches an agent',
    runs: 'concurrent',
    query: wire.taskQuery,
    response: wire.taskList,
    handle: async ({ core, caller, query, wait }) => ({ tasks: await listTasks(core, caller, query, wait) }),
  }),
  route({
    method: 'GET',
    path: '/v1/tasks/:task_id',
    summary: 'Read a task',
    response: wire.taskRecord,
    handle: ({ core, caller, id }) => readTask(core, caller, id),
  }),
  route({
    method: 'GET',
    path: '/v1/tasks/:task_id/events',
    summary: 'Read a task’s latest 1,000 events',
    response: wire.taskEvents,
    async handle({ core, caller, id }) {
      const events = await readTaskEvents(core, caller, id);
      return { events: events.map(({ at, type, actor, data }) => ({ at: isoTime(at), type, actor, data })) };
    },
  }),
  route({
    method: 'POST',
    path: '/v1/tasks/:task_id/lease',
    summary: 'Take a ready task, with all that a worker needs to go on',
    body: wire.leaseRequest,
    response: wire.leaseRecord,
    handle: ({ core, caller, id, body }) => leaseTask(core, caller, id, body),
  }),
  route({
    method: 'POST',
    path: '/v1/tasks/:task_id/heartbeat',
    summary: 'Renew the lease, save a step, and hear of a reply, a pause or a cancel',
    runs: 'urgent',
    body: wire.heartbeatRequest,
    query: waitQuery,
    response: wire.heartbeatRecord,
    handle: ({ core, caller, id, body, wait }) => beat(core, caller, id, body, wait),
  }),
  route({
    method: 'POST',
    path: '/v1/tasks/:task_id/release',
    summary: 'Hand the lease back, as while waiting for a person',
    runs: 'urgent',
    body: wire.withLease,
    response: wire.taskRecord,
    handle: ({ core, caller, id, body }) => releaseTask(core, caller, id, body.lease),
  }),
  route({
    method: 'POST',
    path: '/v1/tasks/:task_id/intent',
    summary: 'Narrow the task’s intent. This voids its unclaimed approvals',
    body: wire.intentRequest,
    response: wire.taskRecord,
    handle: ({ core, caller, id, body }) => narrowIntent(core, caller, id, body),
  }),
  route({
    method: 'POST',
    path: '/v1/tasks/:task_id/finish',
    summary: 'End the work and start verification',
    runs: 'urgent',
    body: wire.finishRequest,
    response: wire.taskRecord,
    handle: ({ core, caller, id, body }) => finishTask(core, caller, id, body),
  }),
  route({
    method: 'DELETE',
    path: '/v1/sessions/:session_id',
    summary: 'End a coding session, with its grants and its unclaimed calls',
    runs: 'urgent',
    response: wire.taskRecord,
    handle: async ({ core, caller, id }) => readTask(core, caller, await closeSession(core, caller, id)),
  }),
];
