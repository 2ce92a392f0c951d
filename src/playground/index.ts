import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startSignoff } from '../app/index.ts';
import { Agents } from './agents.ts';
import { startCalendar } from './calendar.ts';
import { Changes } from './changes.ts';
import { serveOnLoopback } from './loopback.ts';
import { ownPolicy, type Policy } from './policy.ts';
import { samplePolicy } from './sample/policy.ts';
import { SCRIPTS } from './sample/scenes.ts';
import { takeOrders } from './sample/work.ts';
import { curlOf, sampleCalls } from './sample-calls.ts';
import type { Setup } from './screen.ts';
import { site } from './site.ts';
import { startSlackApp } from './slack-app.ts';
import { type Script, Stage } from './stage.ts';
import { startTeamsApp } from './teams-app.ts';

const DEFAULT_PORT = 4400;
const OWN_AGENT = 'your-agent';

export interface Playground {
  /** The page. */
  url: string;
  /** The server, and the keys with which the user's own agents can ask it. */
  apiUrl: string;
  keys: Record<string, string>;
  curl: string;
  notes: string[];
  /** Ends everything and removes its data. */
  stop(): Promise<void>;
}

/** The real server between two simulated chats, and a page that shows them. With no `config`, a sample. */
export async function startPlayground({
  config,
  port,
}: {
  config?: string;
  port?: number;
}): Promise<Playground> {
  const folder = mkdtempSync(join(tmpdir(), 'signoff-demo-'));
  const undo: (() => unknown)[] = [() => rmSync(folder, { recursive: true, force: true })];
  const stop = async () => {
    for (const step of undo.splice(0).reverse()) await step();
  };
  const kept = <Part extends { stop(): unknown }>(part: Part): Part => {
    undo.push(() => part.stop());
    return part;
  };

  try {
    const policy =
      config === undefined
        ? samplePolicy(folder, kept(await startCalendar()).env)
        : ownPolicy(config, folder, kept(await startStandIn()).url);
    const { cast, notes } = policy;
    const changes = new Changes();
    const slack = kept(await startSlackApp(cast, policy.config.command_prefix, changes.announce));
    const teams = kept(await startTeamsApp(cast, changes.announce));
    const adminKey = randomUUID();
    const settings = {
      PORT: '0',
      SIGNOFF_ADMIN_KEY: adminKey,
      SIGNOFF_DATA_DIR: join(folder, 'data'),
      SIGNOFF_LOG_LEVEL: 'warn',
    };
    const signoff = kept(
      await startSignoff(() => ({ ...policy.env, ...slack.env, ...teams.env, ...settings })),
    );
    teams.setBotUrl(`${signoff.url}/api/messages`);

    const agents = kept(new Agents(signoff.url, policy.keys, changes.announce));
    const scripts = config === undefined ? SCRIPTS : [];
    const setup = setupOf(policy, scripts, signoff.url);
    const stage = new Stage(
      setup,
      { slack, teams },
      agents,
      { url: signoff.url, key: adminKey },
      scripts,
      changes,
    );
    const page = kept(await servePage(site(stage, signoff.core), port));

    // The tasks of the user's agents are left for those agents to take.
    const keys = Object.entries(policy.keys).filter(([name]) => config !== undefined || name === OWN_AGENT);
    const samples = config === undefined ? Object.keys(policy.keys).filter((name) => name !== OWN_AGENT) : [];
    for (const agent of samples) agents.begin(agents.serve(agent, takeOrders(agents, agent)), agent);
    const [scene] = scripts;
    await stage.act(scene ? { kind: 'play', scene: scene.id } : { kind: 'ask', ...setup.calls[0] });
    return {
      url: page.url,
      apiUrl: signoff.url,
      keys: Object.fromEntries(keys),
      curl: setup.curl,
      notes,
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Takes the place of every URL in the user's tools. */
const startStandIn = () =>
  serveOnLoopback(0, (request, response) => {
    request.resume();
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ playground: 'A stand-in answered. Nothing was really done.' }));
  });

async function servePage(listener: RequestListener, port: number | undefined) {
  try {
    return await serveOnLoopback(port ?? DEFAULT_PORT, listener);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    if (port === undefined) return serveOnLoopback(0, listener);
    throw new Error(`Port ${port} is in use. Choose another with --port, or leave it out.`);
  }
}

function setupOf(policy: Policy, scripts: Script[], apiUrl: string): Setup {
  const { cast, config, keys, notes } = policy;
  const calls = sampleCalls(policy);
  const call = calls.find(({ agent }) => agent === OWN_AGENT) ?? calls[0];
  if (!call)
    throw new Error('No agent in the config may use a tool that has a schema, so nothing could ask.');
  const words = ['agent-status', 'approvals', 'pause', 'cancel'];
  return {
    run: randomUUID(),
    people: cast.people.map(({ name, role }) => ({ name, role })),
    channels: cast.channels.map(({ name }) => `#${name}`),
    names: Object.fromEntries([
      ...cast.people.map(({ slack, name }) => [slack, name]),
      ...cast.groups.map(({ id, name }) => [id, name]),
    ]),
    commands: {
      slack: [...words, 'signoff help'].map((word) => `/${config.command_prefix}${word}`),
      teams: [...words, 'help'],
    },
    scenes: scripts,
    opening: scripts[0] ?? call.cue,
    calls,
    curl: curlOf(apiUrl, keys[call.agent] ?? '', call),
    notes,
  };
}
