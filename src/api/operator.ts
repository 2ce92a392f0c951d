import { z } from 'zod';
import { COMMANDS } from '../chat/command-table.ts';
import type { Chat } from '../chat/feature.ts';
import { runAsAdmin } from '../chat/handlers.ts';
import { platformHealth } from '../chat/health.ts';
import { isDatabaseReady } from '../operations/backup/lineage-watch.ts';
import { jobRoutes } from './jobs.ts';
import { liveCheckRoute } from './live-check.ts';
import { route } from './route.ts';

const commandRequest = z.strictObject({
  command: z.enum(COMMANDS.flatMap((command) => (command.cli ? command.name : []))),
  target: z.string().max(200).optional(),
});

export const operatorRoutes = (chat: Chat) => [
  route({
    method: 'GET',
    path: '/healthz',
    summary: 'The process is up',
    key: 'none',
    handle: () => ({ ok: true }),
  }),
  route({
    method: 'GET',
    path: '/readyz',
    summary:
      'Whether to send this process requests: 503 without its database, or while it drains. Reports each chat platform',
    key: 'none',
    // Rules and controls work without chat, and an outage there would take every replica out at once.
    async handle({ core, respond }) {
      const [database, platforms] = await Promise.all([isDatabaseReady(core), platformHealth(chat)]);
      const { draining } = core.signals;
      const ok = database && !draining;
      if (!ok) respond(503);
      return { ok, database, ...(draining && { draining }), ...platforms };
    },
  }),
  route({
    method: 'POST',
    path: '/admin/commands',
    summary: 'Run a control as in chat, for when chat is down. It cannot approve',
    key: 'admin',
    body: commandRequest,
    response: z.strictObject({ done: z.boolean(), text: z.string() }),
    handle: ({ body }) => runAsAdmin(chat, body.command, body.target ?? ''),
  }),
  ...jobRoutes,
  liveCheckRoute(chat),
  route({
    method: 'GET',
    path: '/admin/diagnosis',
    summary: 'What is wrong with the installation in each chat platform',
    key: 'audit',
    response: z.strictObject({ problems: z.array(z.string()) }),
    async handle({ core }) {
      const found = await Promise.all(
        Object.values(chat.platforms).map((platform) => platform.diagnose(core.rulebook.config)),
      );
      return { problems: found.flat() };
    },
  }),
];
