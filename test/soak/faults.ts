import { setTimeout as sleep } from 'node:timers/promises';
import postgres from 'postgres';
import { diceFor } from './dice.ts';
import { now } from './history.ts';

const times = Number.POSITIVE_INFINITY;
/** Longer than Signoff waits for Slack. */
const PAST_TIMEOUT_MS = 13_000;

const lasting = (begin) => async (run, ms) => {
  const end = begin(run);
  await sleep(ms);
  end();
};
const inSlack = (fault) => lasting(({ slack }) => slack.sim.fail({ times, ...fault }));
const inTeams = (fault) => lasting(({ teams }) => teams.sim.faults.add({ times, ...fault }));
const atProvider = (fault) =>
  lasting(({ provider }) => {
    provider.fault = fault;
    return () => Object.assign(provider, { fault: undefined });
  });
const restart =
  (mode) =>
  async ({ cluster }) => {
    await cluster.stop(mode);
    await cluster.start();
  };

async function cutConnections({ cluster }) {
  const sql = postgres(cluster.url, { max: 1 });
  await sql`select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'signoff'`;
  await sql.end();
}

/** Each party has one fault at a time, with a rest between them. The parties do not wait for each other. */
const PARTIES = {
  database: {
    restMs: [8_000, 16_000],
    faults: {
      crash: restart('immediate'),
      restart: restart('fast'),
      'connections cut': cutConnections,
      'silent to one replica': lasting(({ relay }) => {
        relay.fallSilent();
        return relay.restore;
      }),
    },
  },
  slack: {
    restMs: [3_000, 7_000],
    faults: {
      outage: lasting(({ slack }) => slack.outage()),
      'rate limit': inSlack({ kind: 'rate_limit', seconds: 2 }),
      stall: inSlack({ kind: 'stall', ms: 1_500 }),
      'answers lost': inSlack({ kind: 'drop', applied: true }),
      'errors after the effect': inSlack({ kind: 'http', applied: true }),
      'late post': (run) =>
        inSlack({ kind: 'stall', method: 'chat.postMessage', times: 1 })(run, PAST_TIMEOUT_MS),
    },
  },
  teams: {
    restMs: [3_000, 7_000],
    faults: {
      outage: lasting(({ teams }) => teams.outage()),
      'rate limit': inTeams({ status: 429, retryAfterSeconds: 2 }),
      stall: inTeams({ stallMs: 1_500 }),
      'answers lost': inTeams({ drop: true, applied: true }),
      'errors after the effect': inTeams({ status: 502, applied: true }),
    },
  },
  provider: {
    restMs: [3_000, 7_000],
    faults: {
      outage: atProvider({ status: 503 }),
      'rate limit': atProvider({ status: 429 }),
      stall: atProvider({ stallMs: 4_000, applied: true }),
      'answers lost': atProvider({ drop: true, applied: true }),
      'errors after the effect': atProvider({ status: 500, applied: true }),
    },
  },
};

async function afflict(run, party, { restMs, faults }) {
  const dice = diceFor(run.seed, party);
  for (const name of dice.deck(Object.keys(faults))) {
    await run.rest(dice.between(...restMs));
    if (run.isOver()) return;
    const from = now();
    await faults[name](run, dice.between(500, 2_500));
    run.history.faults.push({ kind: `${party}: ${name}`, from, to: now() });
  }
}

/** Kills keep step with the calls, so that a slow machine is not all starts. The last replica is spared. */
async function killReplicas(run, callsPerKill) {
  const dice = diceFor(run.seed, 'kills');
  const { fleet, history } = run;
  for (let kills = 0; ; kills++) {
    const isDue = () => run.stored() >= kills * callsPerKill && fleet.listening().length > 1;
    await run.rest(dice.between(500, 3_500));
    while (!run.isOver() && !isDue()) await sleep(100);
    if (run.isOver()) return;
    const replica = dice.pick(fleet.listening());
    fleet.kill(replica);
    history.faults.push({ kind: 'kill -9', pid: replica.child.pid, from: now(), to: now() });
  }
}

export const injectFaults = (run, callsPerKill) =>
  Promise.all([
    killReplicas(run, callsPerKill),
    ...Object.entries(PARTIES).map(([party, plan]) => afflict(run, party, plan)),
  ]);
