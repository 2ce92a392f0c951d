import { once } from 'node:events';
import os from 'node:os';
import postgres from 'postgres';
import { startPostgres } from '../test/support/postgres-cluster.ts';
import { type Contender, installBaseline } from './contenders.ts';
import { readOptions } from './options.ts';
import { format, report, type Sample } from './report.ts';
import { Rig } from './rig.ts';
import { type Figure, warmed } from './scenario.ts';

/** Turns a signal into a failure, so that the servers and the cluster are stopped on the way out. */
const interrupted = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]).then(() => {
  throw new Error('Interrupted.');
});
interrupted.catch(() => {});

async function main() {
  const options = readOptions();
  const { contests, studies, contenders, seconds } = options;
  const rounds = contests.length > 0 ? options.rounds : 0;
  if (rounds > 0 && contenders.includes('baseline')) installBaseline();
  const cluster = await startPostgres({ fsync: true });
  const sql = postgres(cluster.url, { max: 1 });
  const samples: Sample[] = [];

  function note(contender: Contender, scenario: string, figures: Figure[]) {
    samples.push(...figures.map((figure) => ({ ...figure, contender, scenario })));
    const summary = figures.map(({ measure, value }) => `${measure} ${format(value)}`);
    console.error(`  [${process.uptime().toFixed(0)} s] ${contender} ${scenario}: ${summary.join('; ')}`);
  }

  /** A failure costs only its own figures. */
  async function rigged(contender: Contender, name: string, work: (rig: Rig) => Promise<void>) {
    const rig = new Rig(contender, { url: cluster.url, sql }, options);
    const failed = (error: Error) => {
      console.error(`${name} failed: ${error.message}\n${error.cause ?? ''}\n${rig.lastWords()}`);
      process.exitCode = 1;
    };
    await Promise.race([work(rig).catch(failed), interrupted]).finally(() => rig.close());
  }

  try {
    for (let round = 1; round <= rounds; round++) {
      console.error(`Round ${round} of ${rounds}`);
      for (const contender of contenders) {
        await rigged(contender, contender, async (rig) => {
          const stage = await rig.stage();
          for (const { name, run } of contests)
            note(contender, name, await warmed(seconds, (time) => run(stage, time)));
        });
      }
    }
    for (const { name, run } of studies)
      await rigged('signoff', name, async (rig) => note('signoff', name, await run(rig, seconds)));

    const machine = `${os.availableParallelism()} cores (${os.cpus()[0]?.model}), Node ${process.versions.node}`;
    console.log(
      `\n${report(samples)}\n\nOn ${machine}, PostgreSQL ${sql.parameters.server_version} with fsync on.`,
    );
  } finally {
    await sql.end();
    await cluster.remove();
  }
}

await main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
