import { claimCall } from '../operations/calls/claim.ts';
import { awaitCall, readCall, schemaOfCall } from '../operations/calls/read.ts';
import { reportResult } from '../operations/calls/report.ts';
import { submitCall } from '../operations/calls/submit.ts';
import { withdrawCall } from '../operations/calls/withdraw.ts';
import type { Core } from '../operations/core/core.ts';
import { takeSessionReplies } from '../operations/tasks/replies.ts';
import { type Call, isAwaited } from '../rules/calls/call.ts';
import { decisionOf, recordOf } from '../rules/calls/record.ts';
import type { Runner } from '../runner/index.ts';
import {
  type CallRecord,
  callRecord,
  claimRequest,
  decisionDocument,
  resultRequest,
  submitRequest,
} from '../wire/calls.ts';
import { jsonObject, waitQuery } from '../wire/primitives.ts';
import { route } from './route.ts';

/** A coding session has no heartbeat to carry people's replies, so they go with the answer that its hook acts on. */
async function forSession(core: Core, call: Call): Promise<CallRecord> {
  const { task_id } = call.document;
  const isLast = task_id !== undefined && !isAwaited(call) && call.progress.supersededBy === undefined;
  const messages = isLast ? await takeSessionReplies(core, call.agent, task_id) : [];
  return messages.length > 0 ? { ...recordOf(call), messages } : recordOf(call);
}

export const submitRoute = (runner: Runner) =>
  route({
    method: 'POST',
    path: '/v1/calls',
    summary: 'Submit a tool call',
    runs: 'concurrent',
    body: submitRequest,
    query: waitQuery,
    response: callRecord,
    creates: true,
    async handle({ core, caller, body, wait, respond }) {
      const { call, created } = await runner.submit(caller, body);
      if (created) respond(201);
      const answer = (last: Call) =>
        body.session && !wait?.signal?.aborted ? forSession(core, last) : recordOf(last);
      if (!wait || !isAwaited(call)) return answer(call);
      if (body.claim_id === undefined) return answer(await readCall(core, caller, body.call_id, wait));
      const seen = await awaitCall(core, call.ref, wait);
      // Submitting it again claims it. If the agent has hung up, the approval stays for its next request.
      return answer(wait.signal?.aborted ? seen : (await submitCall(core, caller, body)).call);
    },
  });

export const callRoutes = [
  route({
    method: 'GET',
    path: '/v1/calls/:call_id',
    summary: 'Read a call’s record',
    runs: 'concurrent',
    query: waitQuery,
    response: callRecord,
    handle: async ({ core, caller, id, wait }) => recordOf(await readCall(core, caller, id, wait)),
  }),
  route({
    method: 'GET',
    path: '/v1/calls/:call_id/decision',
    summary: 'Read a call’s decision. It does not permit running',
    runs: 'concurrent',
    query: waitQuery,
    response: decisionDocument,
    handle: async ({ core, caller, id, wait }) => decisionOf(await readCall(core, caller, id, wait)),
  }),
  route({
    method: 'GET',
    path: '/v1/calls/:call_id/schema',
    summary: 'Read the schema that a call was checked against',
    response: jsonObject,
    handle: async ({ core, caller, id }) => schemaOfCall(core, await readCall(core, caller, id)),
  }),
  route({
    method: 'POST',
    path: '/v1/calls/:call_id/claim',
    summary: 'Claim an allowed call. Only a 200 from here permits running it',
    runs: 'concurrent',
    body: claimRequest,
    query: waitQuery,
    response: callRecord,
    handle: async ({ core, caller, id, body, wait }) =>
      recordOf(await claimCall(core, caller, id, body.claim_id, wait)),
  }),
  route({
    method: 'POST',
    path: '/v1/calls/:call_id/result',
    summary: 'Report how a claimed call went',
    runs: 'urgent',
    body: resultRequest,
    response: callRecord,
    handle: async ({ core, caller, id, body }) => recordOf(await reportResult(core, caller, id, body)),
  }),
  route({
    method: 'DELETE',
    path: '/v1/calls/:call_id',
    summary: 'Withdraw an unclaimed call',
    runs: 'urgent',
    response: callRecord,
    handle: async ({ core, caller, id }) => recordOf(await withdrawCall(core, caller, id)),
  }),
];
