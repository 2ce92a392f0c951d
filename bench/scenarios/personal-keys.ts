import { setTimeout } from 'node:timers/promises';
import { personalAgent } from '../../src/config/agent-names.ts';
import { hashKey } from '../../src/config/secrets.ts';
import { writeKey } from '../../src/rules/keys/key.ts';
import type { Agent } from '../agent.ts';
import { nextAnswer } from '../cards.ts';
import { allowedCall } from '../cycles.ts';
import { memberId, type Query, type Rig } from '../rig.ts';
import { compared, inTurns, type Study, timed, until } from '../scenario.ts';
import { AGENTS, ALLOWED_TOOL, APPROVER, CONFIG } from '../workload.ts';

const AGENT = 'coder';
const FEW = 40;
const STOPS = ['/pause', '/cancel', '/credential-revoke'];
/** Long enough for each sweep of the keys and of the user group to come round. */
const IDLE_SECONDS = 15;

const WITH_USERS = {
  ...CONFIG,
  groups: { engineers: { slack_group: 'S0ENGINEERS' } },
  agents: {
    [AGENT]: {
      users: ['engineers'],
      owner: 'approver',
      approvers: ['requester'],
      allowed_tools: [ALLOWED_TOOL],
    },
  },
};

/** Stores what each person's login would, since logins are limited to a few a second. */
async function addKeys(query: Query, users: string[]) {
  const [{ signing_key }] = await query('select signing_key from setup');
  const specs = users.map((user) => {
    const account = `slack:${user}`;
    const name = personalAgent(AGENT, account);
    return {
      account,
      name,
      key: writeKey(String(signing_key), { agent: name, epoch: 0 }, user),
      channel: '',
    };
  });
  await query(`insert into agents (name) values ${specs.map(({ name }) => `('${name}')`)}`);
  const rows = specs.map(
    ({ account, name, key }, index) =>
      `('k-${index}', '${hashKey(key)}', '${name}', '${account}', '{"kind":"computer","name":"laptop"}', signoff_now())`,
  );
  await query(`insert into personal_keys (ref, digest, agent, account, client, created_at) values ${rows}`);
  return specs;
}

/** A server on which each of `count` people has connected, and has made a call. */
async function connected(rig: Rig, count: number) {
  const users = Array.from({ length: count }, (_, index) => memberId(index));
  const { server, database, slack } = await rig.stage({
    config: WITH_USERS,
    members: count + 1,
    groups: { S0ENGINEERS: users },
  });
  const specs = await rig.inside(database, (query) => addKeys(query, users));
  async function eachDoes(work: (agent: Agent) => Promise<unknown>) {
    for (let from = 0; from < count; from += AGENTS.length) {
      const some = specs.slice(from, from + AGENTS.length).map((spec) => rig.agent(server.url, spec));
      await Promise.all(some.map((agent) => work(agent).then(() => agent.close())));
    }
  }
  await eachDoes(allowedCall);
  const agent = rig.agent(server.url, specs[0]);
  const type = (user: string, line: string, reply: string) =>
    timed(() => Promise.all([nextAnswer(slack, reply), slack.as(user).type(slack.as(user).direct, line)]));
  let reloads = 0;

  async function turn() {
    const times = {
      'an allowed call': await timed(() => allowedCall(agent)),
      'a user’s `/agent-status`': await type(users[0], '/agent-status', 'Your agents’ work'),
      'an admin’s `/agent-status`': await type(APPROVER, '/agent-status', 'Your agents’ work'),
      'a user’s `/signoff keys`': await type(users[0], '/signoff keys', 'Personal keys'),
      'an admin’s `/signoff keys`': await type(APPROVER, '/signoff keys', 'Personal keys'),
      'a reload': await timed(() => server.reload({ ...WITH_USERS, denials_last: `${++reloads}m` })),
      '/pause': await type(APPROVER, `/pause ${AGENT}`, 'Paused'),
      '/cancel': await type(APPROVER, `/cancel ${AGENT}`, 'the work of'),
      '/credential-revoke': await type(APPROVER, `/credential-revoke ${AGENT}`, 'Revoked'),
    };
    await type(APPROVER, `/signoff restore ${AGENT}`, 'Restored');
    await type(APPROVER, `/resume ${AGENT}`, 'Resumed');
    return times;
  }

  /** It is timed once, since the cancel ends the work. */
  async function withAllAtWork() {
    await eachDoes((one) =>
      one.post('/v1/calls', one.newCall(ALLOWED_TOOL).call, { status: 201, state: 'allowed' }),
    );
    const isOver = (query: Query) => async () => (await query('select 1 from cutoffs limit 1')).length === 0;
    return {
      'an admin’s `/agent-status` with all at work': await type(
        APPROVER,
        '/agent-status',
        'Your agents’ work',
      ),
      '/pause with all at work': await type(APPROVER, `/pause ${AGENT}`, 'Paused'),
      '/cancel with all at work': await type(APPROVER, `/cancel ${AGENT}`, 'the work of'),
      'writing that cancel to every call': await rig.inside(database, (query) =>
        timed(() => until('the cancel', isOver(query))),
      ),
    };
  }
  return { server, turn, withAllAtWork };
}

export const personalKeys: Study = {
  name: 'personal-keys',
  async run(rig, seconds) {
    const sides = [await connected(rig, rig.sized(5_000)), await connected(rig, FEW)];
    const [times, others] = await inTurns(seconds, ...sides.map(({ turn }) => turn));
    const usage = () => Promise.all(sides.map(({ server }) => server.usage()));
    const before = await usage();
    await setTimeout(IDLE_SECONDS * 1000);
    const [many, few] = (await usage()).map(({ cpuMs, residentMb }, index) => ({
      idle: (cpuMs - before[index].cpuMs) / (IDLE_SECONDS * 10),
      residentMb,
    }));
    Object.assign(times, await sides[0].withAllAtWork());
    Object.assign(others, await sides[1].withAllAtWork());
    const beside = `${FEW} people`;
    return [
      ...compared(times, beside, others).map((figure) =>
        STOPS.some((stop) => figure.measure.startsWith(stop))
          ? { ...figure, target: { under: 1_000 } }
          : figure,
      ),
      {
        measure: '% of a core when idle',
        value: many.idle,
        beside: [beside, few.idle],
        target: { under: 2 },
      },
      { measure: 'resident MB', value: many.residentMb, beside: [beside, few.residentMb] },
    ];
  },
};
