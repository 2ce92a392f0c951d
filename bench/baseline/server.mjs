// What a competent team would build instead of Signoff: Fastify, Ajv, Bolt and DBOS Transact.
//
// A call that asks is a durable workflow: post the card, wait for a person, wait for the result,
// and keep the card up to date. A call that a rule allows has nothing to wait for, so it is plain
// SQL. BASELINE_AUTO=workflow wraps that insert, and every result, in a DBOS workflow too.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { DBOS } from '@dbos-inc/dbos-sdk';
import bolt from '@slack/bolt';
import Ajv from 'ajv';
import Fastify from 'fastify';
import YAML from 'yaml';
import * as store from './store.mjs';

const { env } = process;
const DAY_SECONDS = 24 * 60 * 60;
const RESULT_STATES = { succeeded: 'completed', failed: 'failed', unknown: 'unknown' };
if (!env.SLACK_API_URL) throw new Error('Set SLACK_API_URL: the baseline is for a fake Slack only');

// ---- Config and policy

const configText = fs.readFileSync(env.SIGNOFF_CONFIG ?? 'signoff.yaml', 'utf8');
const config = YAML.parse(configText.replace(/\$\{(\w+)\}/g, (_, name) => env[name]));
const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const ajv = new Ajv();
const validators = new Map(
  Object.entries(config.tools).map(([name, tool]) => [name, ajv.compile(tool.schema)]),
);
const agentsByKey = new Map(Object.entries(config.agents).map(([name, agent]) => [sha256(agent.key), name]));

function judge(agent, { tool, args }) {
  if (!config.agents[agent].allowed_tools.includes(tool)) return 'deny';
  if (!validators.get(tool)?.(args)) return 'deny';
  return config.rules.find((rule) => rule.tools.includes(tool))?.decision ?? 'ask';
}

const mayApprove = (agent, slackId) =>
  config.agents[agent]?.approvers.some((person) => config.people[person].slack === slackId);

const sortKeys = (_, value) =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

// ---- Slack

const receiver = new bolt.HTTPReceiver({ signingSecret: env.SLACK_SIGNING_SECRET });
const slack = new bolt.App({
  receiver,
  token: env.SLACK_BOT_TOKEN,
  clientOptions: { slackApiUrl: env.SLACK_API_URL },
  convoStore: false,
  deferInitialization: true,
});

function card({ id, agent, call, expiresAt }, status) {
  const plain = (text) => ({ type: 'plain_text', text, emoji: false });
  const button = (label, action_id) => ({
    type: 'button',
    text: plain(label),
    action_id,
    value: id,
  });
  const approvers = config.agents[agent].approvers.join(', ');
  const text = `${agent} asks to run ${call.tool}`;
  const blocks = [
    { type: 'header', text: plain(text) },
    { type: 'section', text: plain(config.tools[call.tool].effect ?? call.tool) },
    { type: 'section', text: plain(JSON.stringify(call.args, null, 2)) },
    { type: 'context', elements: [plain(`${approvers} may answer until ${expiresAt}`)] },
    status
      ? { type: 'section', text: plain(status) }
      : { type: 'actions', elements: [button('Approve', 'allowed'), button('Deny', 'denied')] },
  ];
  return { text, blocks };
}

slack.action(/^(allowed|denied)$/, async ({ ack, action, body, respond }) => {
  const [agent] = action.value.split('/');
  if (!mayApprove(agent, body.user.id)) {
    await ack();
    await respond({ text: 'You may not answer this call.', replace_original: false });
    return;
  }
  // The workflow reads one answer, so the first stands. It is stored before the ack.
  await DBOS.send(action.value, { state: action.action_id, by: body.user.id }, 'answer');
  await ack();
});

// ---- Workflows

const step = (name, work) => DBOS.runStep(work, { name, retriesAllowed: true });

async function approval(request) {
  const channel = config.channels[config.agents[request.agent].channel].slack;
  const ts = await step('postCard', async () => {
    const posted = await slack.client.chat.postMessage({ channel, ...card(request) });
    return posted.ts;
  });
  const show = (status) =>
    step('updateCard', async () => {
      await slack.client.chat.update({ channel, ts, ...card(request, status) });
    });

  const answer = (await DBOS.recv('answer', DAY_SECONDS)) ?? { state: 'expired', by: 'clock' };
  await step('decide', async () => void (await store.decide(request.id, answer.by, answer.state)));
  await DBOS.setEvent('decided', answer.state);
  await show(`${answer.state} by ${answer.by}`);
  if (answer.state !== 'allowed') return;

  const outcome = (await DBOS.recv('result', DAY_SECONDS)) ?? 'unknown';
  await show(`allowed by ${answer.by}, ${outcome}`);
}
const approvalWorkflow = DBOS.registerWorkflow(approval, { name: 'approval' });

// An idempotent write needs no step: recovery may simply run the workflow again.
const durable = (name, write) =>
  env.BASELINE_AUTO === 'workflow' ? DBOS.registerWorkflow(write, { name }) : write;
const insertAuto = durable('insertAuto', (request) => store.insert(request));
const finish = durable('finish', (...args) => store.finish(...args));

// ---- HTTP

const app = Fastify({ ajv: { customOptions: { removeAdditional: false } } });
app.decorateRequest('agent', '');

const toRecord = ({ call, decision, state, digest, result }) => ({
  call,
  decision,
  state,
  digest,
  result: result ?? undefined,
});
const problem = (reply, status, code) =>
  reply.code(status).type('application/problem+json').send({ status, code, title: code });
const idOf = (request, callId = request.params.callId) => `${request.agent}/${callId}`;
const name = { type: 'string', minLength: 1, maxLength: 200 };
const object = (properties, required) => ({ type: 'object', properties, required });

async function submit(request, reply) {
  const { agent, body } = request;
  const { call_id, tool, args, claim_id } = body;
  const call = { call_id, dot_id: agent, tool, args };
  const decision = judge(agent, call);
  const allowed = claim_id ? 'running' : 'allowed';
  const entry = {
    id: idOf(request, call_id),
    agent,
    call,
    decision,
    digest: sha256(JSON.stringify({ agent, tool, args }, sortKeys)),
    state: { allow: allowed, ask: 'pending', deny: 'denied' }[decision],
    claimId: decision === 'allow' ? claim_id : undefined,
    expiresAt: new Date(Date.now() + DAY_SECONDS * 1000).toISOString(),
  };
  const created = await (decision === 'ask' ? store.insert(entry) : insertAuto(entry));
  const row = created ?? (await store.find(entry.id));
  if (row.digest !== entry.digest) return problem(reply, 409, 'call_id_reused');
  // Idempotent on the id, so an agent's retry repairs a crash between the insert and this line.
  if (row.state === 'pending') {
    await DBOS.startWorkflow(approvalWorkflow, { workflowID: entry.id })(entry);
  }
  return reply.code(created ? 201 : 200).send(toRecord(row));
}

async function claim(request, reply) {
  const id = idOf(request);
  const { claim_id } = request.body;
  const attempt = async () => (await store.claim(id, request.agent, claim_id)) ?? (await store.find(id));
  let row = await attempt();
  if (row?.state === 'pending' && request.query.wait) {
    await DBOS.getEvent(id, 'decided', request.query.wait);
    row = await attempt();
  }
  if (!row) return problem(reply, 404, 'not_found');
  return row.claim_id === claim_id ? toRecord(row) : problem(reply, 409, row.state);
}

async function result(request, reply) {
  const id = idOf(request);
  const { claim_id, outcome, evidence } = request.body;
  const state = RESULT_STATES[outcome];
  const changed = await finish(id, request.agent, claim_id, state, { outcome, evidence });
  const row = changed ?? (await store.find(id));
  if (!row) return problem(reply, 404, 'not_found');
  if (row.claim_id !== claim_id || row.state !== state) return problem(reply, 409, row.state);
  if (row.decided_by) await DBOS.send(id, state, 'result', 'result');
  return toRecord(row);
}

app.register(async (api) => {
  api.addHook('onRequest', async (request, reply) => {
    const key = request.headers.authorization?.replace(/^Bearer /, '') ?? '';
    request.agent = agentsByKey.get(sha256(key));
    if (!request.agent) return problem(reply, 401, 'unauthorized');
  });
  const callBody = object({ call_id: name, tool: name, args: { type: 'object' }, claim_id: name }, [
    'call_id',
    'tool',
    'args',
  ]);
  const claimSchema = {
    body: object({ claim_id: name }, ['claim_id']),
    querystring: object({ wait: { type: 'number', minimum: 0, maximum: 60 } }, []),
  };
  const resultBody = object({ claim_id: name, outcome: { enum: Object.keys(RESULT_STATES) } }, [
    'claim_id',
    'outcome',
  ]);
  api.post('/v1/calls', { schema: { body: callBody } }, submit);
  api.post('/v1/calls/:callId/claim', { schema: claimSchema }, claim);
  api.post('/v1/calls/:callId/result', { schema: { body: resultBody } }, result);
});

// Bolt checks the signature, so it gets the body unread.
app.register(async (events) => {
  events.removeAllContentTypeParsers();
  events.addContentTypeParser('*', (_request, _body, done) => done(null));
  events.post('/slack/events', (request, reply) => {
    reply.hijack();
    receiver.requestListener(request.raw, reply.raw);
  });
});

app.get('/healthz', async () => ({ ok: true }));
app.get('/readyz', async () => ({ ok: true }));

DBOS.setConfig({
  name: 'baseline',
  systemDatabaseUrl: env.DATABASE_URL,
  systemDatabasePoolSize: 20,
  notificationCoalesceMs: 1, // the default of 10 would delay waiting claims
  enableOTLP: false,
  tracingEnabled: false,
  runAdminServer: false,
  logLevel: 'error',
});
await store.migrate();
await slack.init();
await DBOS.launch();
await app.listen({ host: env.HOST ?? '127.0.0.1', port: Number(env.PORT ?? 3000) });
