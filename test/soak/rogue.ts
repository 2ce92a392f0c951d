import { connect } from 'node:net';
import { keyOf } from '../support/sample.ts';
import { diceFor } from './dice.ts';
import { now } from './history.ts';
import { AMOUNTS, HANGING_TOOL, ROGUE } from './organisation.ts';

const LONG = 'Charged twice for the same order. '.repeat(30_000);
const { open_calls: OPEN_CALLS } = ROGUE.share;

/** So many in all, on so many connections. It takes no notice of the answers. */
function flood(times, connections, step) {
  let left = times;
  const loop = async () => {
    while (left-- > 0) await step();
  };
  return Promise.all(Array.from({ length: connections }, loop));
}

const MISBEHAVIOURS = {
  'leaves calls unclaimed': ({ submit }) => flood(2 * OPEN_CALLS, 16, () => submit()),
  'hangs at a provider': ({ submit }) => flood(OPEN_CALLS / 2, 8, () => submit({ tool: HANGING_TOOL })),
  'sends large denied calls': ({ submit }) => flood(32, 32, () => submit({ args: { LONG } })),

  async 'recalls in loops'({ send, newId }) {
    const task_id = newId();
    await send('POST', '/v1/tasks', { task_id, owner: 'ana', notify: 'none', outcome: 'Recall' });
    const { lease } = await send('POST', `/v1/tasks/${task_id}/lease`, {});
    await flood(240, 24, () => send('POST', `/v1/tasks/${task_id}/recall`, { lease, query: 'invoices' }));
    await send('POST', `/v1/tasks/${task_id}/finish`, { lease });
  },

  async 'reads no answers'({ submit, fleet, rest }) {
    const { call_id } = await submit({ tool: HANGING_TOOL, args: { content: LONG } });
    const { hostname, port } = new URL((await fleet.next()).url);
    const read = `GET /v1/calls/${call_id} HTTP/1.1\r\nhost: ${hostname}\r\nauthorization: Bearer ${keyOf(ROGUE.name)}\r\n\r\n`;
    const socket = connect(Number(port), hostname).on('error', () => {});
    socket.write(read.repeat(400));
    await rest(3_000);
    socket.destroy();
  },

  /** These get cards, so the checker follows them. They are settled afterwards, or they would fill the share for good. */
  async 'reports unknown writes'({ submit, send, newId, history, rest }) {
    const report = (id, outcome) => send('POST', `/v1/calls/${id}/result`, { claim_id: 'first', outcome });
    const unknown = [];
    await flood(OPEN_CALLS / 4, 4, async () => {
      const call_id = newId();
      const call = { tool: 'refunds.create', args: { invoice: call_id, amount: AMOUNTS.allowed } };
      history.calls[call_id] = { ...call, agent: ROGUE.name, sentAt: now(), creations: 0, answers: [] };
      if ((await submit({ ...call, call_id, claim_id: 'first' })).state !== 'running') return;
      await report(call_id, 'unknown');
      unknown.push(call_id);
    });
    await rest(3_000);
    for (const id of unknown) await report(id, 'failed');
  },
};

/** One agent that does, in turn, each thing by which an agent might hurt the others. */
export async function misbehave(run) {
  const dice = diceFor(run.seed, 'rogue');
  let serial = 0;
  const newId = () => `r${++serial}`;
  const send = (...what) => run.fleet.sendOnce(keyOf(ROGUE.name), ...what);
  function submit(more) {
    const call_id = newId();
    const args = { invoice: call_id, amount: AMOUNTS.allowed };
    return send('POST', '/v1/calls', { call_id, tool: 'refunds.create', args, ...more });
  }
  for (const [name, act] of dice.deck(Object.entries(MISBEHAVIOURS))) {
    await run.rest(dice.between(1_000, 4_000));
    if (run.isOver()) return;
    const from = now();
    await act({ ...run, send, submit, newId });
    run.history.faults.push({ kind: `agent: ${name}`, from, to: now() });
  }
}
