import { randomUUID } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { startWorld } from '../support/world.ts';

export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
export const SECRET = `whsec_${Buffer.from('sample signing secret of the tracker').toString('base64')}`;

export const daily = (more = {}) => ({
  agent: 'biller',
  cron: '0 9 * * *',
  outcome: 'Chase overdue invoices',
  ...more,
});

export const tracker = (source = {}, trigger = {}) => ({
  event_sources: {
    tracker: { secret: '${TRACKER_SECRET}', allowed_tools: ['*'], id: '/id', version: '/version', ...source },
  },
  triggers: { triage: { source: 'tracker', agent: 'biller', outcome: 'Triage the ticket', ...trigger } },
});

export async function sendEvent(
  server,
  event,
  { source = 'tracker', id = randomUUID(), secret = SECRET, signedAt = new Date() } = {},
) {
  const body = typeof event === 'string' ? event : JSON.stringify(event);
  const headers = {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(signedAt / 1_000)),
    'webhook-signature': new Webhook(secret).sign(id, signedAt, body),
  };
  const response = await fetch(`${server.url}/v1/events/${source}`, { method: 'POST', headers, body });
  const answer = await response.json();
  return { ...answer, http: response.status, outcome: answer.triggers?.[0]?.outcome };
}

/** A world whose clock reads `at`, a Monday morning by default, before it learns of `config`. */
export async function startAt({ at = '2035-01-01T08:00:00Z', config = {}, env, ...options } = {}) {
  const world = await startWorld({ on: [], env: { TRACKER_SECRET: SECRET, ...env }, ...options });
  Object.assign(world, {
    async jumpTo(time) {
      const [{ now }] = await world.sql('select signoff_now() as now');
      await world.advance(new Date(time).getTime() - now);
    },
    /** A trigger's tasks, in the order of their slots. */
    runs: (name) =>
      world.sql(`select ref, task_id, slot, state from tasks where trigger = '${name}' order by slot`),
    slots: async (name) => (await world.runs(name)).map(({ slot }) => slot),
    states: async (name) => (await world.runs(name)).map(({ state }) => state),
    schedule: async (name) =>
      (await world.biller.get('/v1/schedules')).schedules.find((one) => one.name === name),
    control: (command, target) => world.admin.post('/admin/commands', { command, target }),
    async lease({ task_id }) {
      const leased = await world.biller.post(`/v1/tasks/${task_id}/lease`);
      return { ...leased, path: `/v1/tasks/${task_id}`, within: { task_id, lease: leased.lease } };
    },
    async finish(run) {
      const { path, lease } = await world.lease(run);
      return world.biller.post(`${path}/finish`, { lease });
    },
    send: (event, { via = world, ...options } = {}) => sendEvent(via, event, options),
  });
  await world.jumpTo(at);
  await world.reload(config);
  return world;
}
