import { type ReadersOf, recallMemories } from '../operations/memory/recall.ts';
import { storeMemory } from '../operations/memory/remember.ts';
import { postMessage } from '../operations/memory/say.ts';
import * as wire from '../wire/memory.ts';
import { route } from './route.ts';

export const memoryRoutes = (readersOf: ReadersOf) => [
  route({
    method: 'POST',
    path: '/v1/memories',
    summary: 'Remember something of a person, or correct a memory',
    body: wire.memoryRequest,
    response: wire.memoryRecord,
    creates: 'always',
    handle({ core, caller, body, respond }) {
      respond(201);
      return storeMemory(core, caller, body);
    },
  }),
  route({
    method: 'POST',
    path: '/v1/tasks/:task_id/recall',
    summary: 'Read the memories that the task’s conversation may see',
    body: wire.recallRequest,
    response: wire.recallRecord,
    handle: ({ core, caller, id, body }) => recallMemories(core, caller, id, body, readersOf),
  }),
  route({
    method: 'POST',
    path: '/v1/tasks/:task_id/messages',
    summary: 'Post to the task’s conversation, or to its owner if the label forbids that',
    body: wire.messageRequest,
    response: wire.messageRecord,
    creates: 'always',
    handle({ core, caller, id, body, respond }) {
      respond(201);
      return postMessage(core, caller, id, body);
    },
  }),
];
