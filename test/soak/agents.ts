import { setTimeout as sleep } from 'node:timers/promises';
import { keyOf } from '../support/sample.ts';
import { now } from './history.ts';
import { AGENTS, AMOUNTS, APPROVERS, CONFIDANTS, marker, markersIn, TOOLS } from './organisation.ts';

const times = (count, value) => Array(count).fill(value);
const { allowed, asks, quorum, denied, malformed } = AMOUNTS;
const AMOUNT_MIX = [...times(12, allowed), ...times(5, asks), quorum, denied, malformed];
const TOOL_MIX = [...times(3, 'refunds.create'), ...Object.keys(TOOLS)];
const GIVE_UP_MS = 25_000;
const HEARTBEAT_MS = 3_000;

/** One piece of an agent's work: a lone call, or a task with several. */
export function work(run, id, dice) {
  const agent = dice.pick(Object.keys(AGENTS));
  const worker = { ...run, agent, dice, send: (...what) => run.fleet.send(keyOf(agent), ...what) };
  return dice.chance(0.12) ? doTask(worker, id) : doCall(worker, id);
}

/** Keeps asking through a pause or a revocation, so that every control has something to refuse. */
async function insist(ask, isOpen = () => false) {
  const giveUpAt = now() + GIVE_UP_MS;
  for (;;) {
    const answer = await ask();
    const held = answer.code === 'paused' || answer.code === 'revoked';
    if (now() > giveUpAt || !(held || isOpen(answer))) return answer;
    await sleep(500);
  }
}

async function doCall({ history, agent, dice, send }, id, { within, reader } = {}) {
  const tool = dice.pick(TOOL_MIX);
  const args = { invoice: reader ? `${id}-${marker(reader, id)}` : id, amount: dice.pick(AMOUNT_MIX) };
  if (dice.chance(0.25)) args.memo = marker(reader ?? 'approvers', id);
  const call = { agent, task: within?.task_id, tool, args, sentAt: now(), creations: 0, answers: [] };
  history.calls[id] = call;
  const [racing, atOnce, withdraws, vanishes] = [0.2, 0.4, 0.03, 0.01].map(dice.chance);
  const outcome = dice.chance(0.05) ? 'failed' : 'succeeded';
  const path = `/v1/calls/${id}`;

  async function ask(...what) {
    const answer = await send(...what);
    if (answer.http >= 300) return answer;
    call.storedAt ??= now();
    call.creations += answer.http === 201 ? 1 : 0;
    call.answers.push({ state: answer.state, digest: answer.digest, votes: answer.votes });
    return answer;
  }
  const submit = (more, query = '') =>
    ask('POST', `/v1/calls${query}`, { call_id: id, tool, args, ...within, ...more });

  async function attempt(claim_id) {
    const answer = await insist(
      () => (atOnce ? submit({ claim_id }, '?wait=5') : ask('POST', `${path}/claim?wait=5`, { claim_id })),
      ({ state, code }) => (state ?? code) === 'pending',
    );
    if (answer.state !== 'running') return;
    if (outcome === 'succeeded')
      history.effects.push({
        call: args.invoice,
        args: answer.call.args,
        at: now(),
        claimSentAt: answer.sentAt,
      });
    if (vanishes) return;
    if ((await ask('POST', `${path}/result`, { claim_id, outcome })).http === 200) call.reported = outcome;
  }

  const runsIt = TOOLS[tool] === 'agent';
  if (!(runsIt && atOnce) && (await insist(submit)).http >= 300) return;
  await Promise.all([
    withdraws && sleep(300).then(() => ask('DELETE', path)),
    runsIt && attempt('first'),
    runsIt && racing && attempt('second'),
    !runsIt &&
      insist(
        () => ask('GET', `${path}?wait=5`),
        ({ state }) => ['pending', 'allowed', 'running'].includes(state),
      ),
  ]);
}

async function doTask(worker, id) {
  const { history, agent, dice, send } = worker;
  const owner = dice.pick(APPROVERS);
  const confides = CONFIDANTS.includes(agent) && dice.chance(0.6);
  const [bornPrivate, abandons] = [confides && dice.chance(0.5), dice.chance(0.05)];
  const path = `/v1/tasks/${id}`;
  // It may be stored though no answer says so, and then its cards must be true too.
  history.tasks[id] = { agent };
  const created = await send('POST', '/v1/tasks', {
    task_id: id,
    owner,
    notify: dice.pick(['all', 'outcome', 'none']),
    ...(bornPrivate ? { channel: null, outcome: marker(owner, id) } : { outcome: 'Chase overdue invoices' }),
  });
  if (created.http >= 300) return;
  const task = { agent, ref: created.ref, storedAt: now() };
  history.tasks[id] = task;
  // When a lease's answer is lost, the worker must wait for that lease to run out.
  const { lease } = await insist(
    () => send('POST', `${path}/lease`, {}),
    ({ code }) => code === 'leased',
  );
  if (!lease) return;

  const beat = () => send('POST', `${path}/heartbeat`, { lease }).catch(() => {});
  const heart = setInterval(beat, HEARTBEAT_MS);
  const within = { task_id: id, lease };
  try {
    if (CONFIDANTS.includes(agent)) await recallForChannel(worker, path, lease, bornPrivate);
    if (confides && !(await remember(worker, within, owner))) return;
    const reader = confides ? owner : undefined;
    for (const step of ['a', 'b', 'c']) await doCall(worker, id + step, { within, reader });
    const text = confides ? marker(owner, `${id}said`) : `Said${id}X`;
    if ((await send('POST', `${path}/messages`, { lease, text })).http === 201)
      history.writings.push({ kind: 'message', text });
    if (abandons) return;
    const summary = confides ? marker(owner, id) : 'Done';
    task.finished = (await send('POST', `${path}/finish`, { lease, summary })).http === 200;
  } finally {
    clearInterval(heart);
  }
}

async function recallForChannel({ history, send }, path, lease, isPrivate) {
  if (isPrivate) return;
  const { memories = [] } = await send('POST', `${path}/recall`, { lease });
  for (const found of markersIn(JSON.stringify(memories)))
    history.disclosures.push({ ...found, to: 'a recall for a channel' });
}

async function remember({ history, agent, send }, within, owner) {
  const text = marker(owner, `${within.task_id}kept`);
  const stored = (await send('POST', '/v1/memories', { text, owner, ...within })).http === 201;
  if (stored) history.writings.push({ kind: 'memory', text, agent, owner });
  return stored;
}
