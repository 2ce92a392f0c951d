import { once } from 'node:events';
import os from 'node:os';
import postgres from 'postgres';
import { startSlackSimulator } from '../src/playground/slack/index.ts';
import { startPostgres } from '../test/support/postgres-cluster.ts';
import { Agent } from './agent.ts';
import { Cards } from './cards.ts';
import { CONTENDERS, type Contender, installBaseline, startServer } from './contenders.ts';
import { type Options, readOptions } from './options.ts';
import { format, report, type Sample } from './report.ts';
import { AGENTS, APPROVER } from './workload.ts';

/** Turns a signal into a failure, so that the server and the cluster are stopped on the way out. */
const interrupted = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]).then(() => {
  throw new Error('Interrupted.');
});
interrupted.catch(() => {});

/** One contender's turn: a new process, and every scenario after a warm-up of its own. */
async function turn(contender: Contender, databaseUrl: string, options: Options): Promise<Sample[]> {
  const slack = await startSlackSimulator({
    users: [{ id: APPROVER }],
    channels: AGENTS.map(({ channel }) => ({ id: channel })),
    log: false,
  });
  const flags =
    options.profile && contender === 'signoff' ? ['--cpu-prof', `--cpu-prof-dir=${options.profile}`] : [];
  const server = await startServer([...flags, ...CONTENDERS[contender]], {
    DATABASE_URL: databaseUrl,
    ...slack.env('http'),
  });
  slack.sendTo(`${server.url}/slack/events`);
  const stage = {
    slack,
    cards: new Cards(slack),
    agents: AGENTS.map((agent) => new Agent(server.url, agent)),
  };
  const samples: Sample[] = [];

  async function measure() {
    await server.ready();
    for (const scenario of options.scenarios) {
      await scenario.run(stage, options.seconds / 2);
      const figures = await scenario.run(stage, options.seconds);
      samples.push(...figures.map((figure) => ({ ...figure, contender, scenario: scenario.name })));
      const summary = figures.map(({ measure, value }) => `${measure} ${format(value)}`);
      console.error(`  ${contender} ${scenario.name}: ${summary.join('; ')}`);
    }
  }

  try {
    await Promise.race([measure(), interrupted]);
    return samples;
  } catch (error) {
    throw new Error(
      `${contender}: ${(error as Error).message}\n\nThe end of its log:\n${server.lastWords()}`,
    );
  } finally {
    await Promise.all(stage.agents.map((agent) => agent.close()));
    await server.stop();
    await slack.close();
  }
}

async function main() {
  const options = readOptions();
  if (options.contenders.includes('baseline')) installBaseline();
  const cluster = await startPostgres({ fsync: true });
  const sql = postgres(cluster.url, { max: 1 });
  try {
    const samples: Sample[] = [];
    for (let round = 1; round <= options.rounds; round++) {
      console.error(`Round ${round} of ${options.rounds}`);
      for (const contender of options.contenders) {
        await sql`create database bench`;
        // Nobody pays for writing out what the one before left behind.
        await sql`checkpoint`;
        samples.push(...(await turn(contender, new URL('bench', cluster.url).href, options)));
        await sql`drop database bench with (force)`;
      }
    }
    const machine = `${os.availableParallelism()} cores (${os.cpus()[0]?.model}), Node ${process.versions.node}`;
    console.log(`\n${report(samples)}\n\nMedians of ${options.rounds} × ${options.seconds} s on ${machine},`);
    console.log(`PostgreSQL ${sql.parameters.server_version} with fsync on.`);
  } finally {
    await sql.end();
    await cluster.remove();
  }
}

await main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
