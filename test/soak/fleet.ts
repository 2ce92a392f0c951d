import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, request } from 'undici';
import { now } from './history.ts';
import { NAME_TAG } from './senders.ts';

const ANSWER_WITHIN_MS = 20_000;

/** Keeps one `signoff serve` running for each environment, and spreads requests over those that listen. */
export function startFleet({ main, folder, envs, history, onLog }) {
  const dispatcher = new Agent({ headersTimeout: ANSWER_WITHIN_MS });
  let stopped = false;
  let turn = 0;

  async function supervise(replica, env, number) {
    while (!stopped) {
      const child = spawn(process.execPath, [...NAME_TAG, main, 'serve'], { cwd: folder, env });
      replica.child = child;
      for (const input of [child.stdout, child.stderr]) {
        createInterface({ input }).on('line', (line) => {
          onLog(`${Math.round(now())} replica ${number} ${line}`);
          if (line.includes('Signoff is listening') && !child.killed) replica.url = JSON.parse(line).url;
        });
      }
      const [code] = await once(child, 'close');
      // One that finds no database at its start is meant to give up.
      if (replica.url && !child.killed) history.crashes.push(`Replica ${number} ended with code ${code}`);
      replica.url = undefined;
      if (!child.killed) await sleep(500);
    }
  }
  const replicas = envs.map(() => ({}));
  const supervisors = replicas.map((replica, index) => supervise(replica, envs[index], index + 1));
  const listening = () => replicas.filter(({ url }) => url);

  async function next() {
    while (listening().length === 0) {
      if (stopped) throw new Error('The replicas have been stopped');
      await sleep(100);
    }
    return { url: listening()[turn++ % listening().length].url };
  }

  /** The answer's body with its status as `http`, which is 0 if there was no answer. */
  async function sendOnce(key, method, route, body) {
    const { url } = await next();
    const headers = { authorization: `Bearer ${key}` };
    const sentAt = now();
    try {
      const answer = await request(url + route, { method, headers, body: JSON.stringify(body), dispatcher });
      if (answer.statusCode === 500) history.crashes.push(`${method} ${route} was answered with 500`);
      if (answer.statusCode === 429) history.refusals.push(key);
      return { ...(await answer.body.json()), http: answer.statusCode, sentAt };
    } catch {
      return { http: 0, sentAt };
    }
  }

  return {
    listening,
    next,
    sendOnce,
    /** Sends the same request again until it is answered, as the docs tell an agent to. */
    async send(...what) {
      for (;;) {
        const answer = await sendOnce(...what);
        if (answer.http > 0 && answer.http < 500) return answer;
        await sleep(1_000);
      }
    },
    kill(replica) {
      replica.url = undefined;
      replica.child.kill('SIGKILL');
    },
    async stop() {
      stopped = true;
      for (const replica of replicas) this.kill(replica);
      await Promise.all([...supervisors, dispatcher.destroy()]);
    },
  };
}
