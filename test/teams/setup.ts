import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { startTeamsSimulator } from '../../src/playground/teams/index.ts';
import { createTeams } from '../../src/teams/index.ts';
import { teamsManifest } from '../../src/teams/manifest.ts';

export function memoryStore() {
  const pages = new Map();
  const seen = new Set();
  return {
    pages,
    seen,
    read: async (key) => pages.get(key),
    write: async (key, value) => void pages.set(key, value),
    erase: async (key) => void pages.delete(key),
    first: async (key) => !seen.has(key) && Boolean(seen.add(key)),
  };
}

export const view = (title, ...blocks) => ({ title, blocks });

export const approvalCard = view('Refund 40 EUR?', {
  type: 'buttons',
  buttons: [
    { label: 'Approve', action: 'approve:1', style: 'primary' },
    { label: 'Review', action: 'review:1', opensDialog: true },
  ],
});

/** A replica of the edge, whose handlers record what they hear and give `bot.reply`. */
export async function startBot(teams, store = memoryStore(), settings = {}) {
  const logged = [];
  const log = pino({}, { write: (line) => logged.push(line) });
  const edge = createTeams({ settings: { ...teams.settings, ...settings }, store, log });
  const server = createServer(edge.requestListener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const bot = {
    edge,
    store,
    logged,
    url: `http://127.0.0.1:${server.address().port}/api/messages`,
    heard: [],
    changes: [],
    posted: [],
    seen: [],
    reply: () => ({ kind: 'notice', text: 'Done.' }),
  };
  const handle = async (input) => {
    bot.heard.push(input);
    return bot.reply(input);
  };
  await edge.start({
    command: handle,
    press: handle,
    readersChanged: async (...change) => void bot.changes.push(change),
    messageSeen: async (sighting) => void bot.seen.push(sighting),
    replyPosted: async (...reply) => void bot.posted.push(reply),
  });
  onTestFinished(async () => {
    server.close().closeAllConnections();
    await edge.stop();
  });
  return bot;
}

export async function setup(options = {}) {
  const { appId = randomUUID() } = options;
  const manifest = teamsManifest({ appId });
  const teams = await startTeamsSimulator({ rateLimits: false, appId, manifest, ...options });
  onTestFinished(() => teams.stop());
  const bot = await startBot(teams);
  teams.setBotUrl(bot.url);
  const ana = teams.addPerson('ana');
  const ben = teams.addPerson('ben');
  const billing = teams.addChannel('billing', { members: [ana, ben] });
  const post = async (conversation = billing, shown = approvalCard) => {
    await bot.edge.post(conversation.id, shown, 'key');
    return conversation.messages.at(-1);
  };
  return { teams, bot, edge: bot.edge, ana, ben, billing, post };
}
