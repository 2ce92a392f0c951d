import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import { startRelay } from '../store/relay.ts';
import { startSlack, startTeams } from '../support/chats.ts';
import { startPostgres } from '../support/postgres-cluster.ts';
import { ADMIN_KEY } from '../support/sample.ts';
import { startFleet } from './fleet.ts';
import { now } from './history.ts';
import { configFor, markersIn, TOKEN } from './organisation.ts';
import { buildProduct } from './product.ts';
import { startProvider } from './provider.ts';

const START_WITHIN_MS = 90_000;

/** Starts everything on loopback, and adds to `undo` the way to end each part. */
export async function setStage({ plant, rateLimits, history, log }, undo) {
  const product = buildProduct(plant);
  undo.push(product.remove);
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-soak-'));
  undo.push(() => fs.rmSync(folder, { recursive: true, force: true }));
  const cluster = await startPostgres();
  undo.push(cluster.remove);
  const relay = await startRelay(cluster.url);
  undo.push(relay.close);
  const [slack, teams, provider] = await Promise.all([
    startSlack({ rateLimits }),
    startTeams({ rateLimits }),
    startProvider(history),
  ]);
  undo.push(slack.stop, teams.stop, provider.stop);

  const config = stringify(configFor(provider.url), { aliasDuplicateObjects: false });
  fs.writeFileSync(path.join(folder, 'signoff.yaml'), config);
  const env = { PORT: '0', SIGNOFF_ADMIN_KEY: ADMIN_KEY, PAYMENTS_TOKEN: TOKEN, ...slack.env, ...teams.env };
  const envs = [cluster.url, cluster.url, relay.url].map((DATABASE_URL) => ({ ...env, DATABASE_URL }));
  function onLog(line) {
    log.push(line);
    history.disclosures.push(...markersIn(line).map((found) => ({ ...found, to: 'the log' })));
  }
  const fleet = startFleet({ main: product.main, folder, envs, history, onLog });
  undo.push(() => fleet.stop());
  for (const giveUpAt = now() + START_WITHIN_MS; fleet.listening().length < envs.length; await sleep(100))
    if (now() > giveUpAt) throw new Error(`The replicas did not start:\n${log.slice(-20).join('\n')}`);
  async function replay() {
    const options = {
      cwd: folder,
      env: { ...env, SIGNOFF_URL: (await fleet.next()).url },
      maxBuffer: 2 ** 28,
    };
    const args = [product.main, 'replay', 'signoff.yaml', '--json'];
    return JSON.parse((await promisify(execFile)(process.execPath, args, options)).stdout);
  }
  return { cluster, relay, slack, teams, provider, fleet, replay };
}
