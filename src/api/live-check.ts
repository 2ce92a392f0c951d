import { Readable } from 'node:stream';
import { z } from 'zod';
import type { Chat } from '../chat/feature.ts';
import { LiveCheck } from '../chat/live-check/run.ts';
import { PLATFORMS } from '../config/schema/people.ts';
import { Problem } from '../wire/problems.ts';
import { route } from './route.ts';

export const liveCheckRoute = (chat: Chat) =>
  route({
    method: 'POST',
    path: '/admin/live-check',
    summary: 'Send a person sample cards, and report as JSON Lines what works. For `signoff check --live`',
    key: 'admin',
    body: z.strictObject({ person: z.string().max(200), platform: z.enum(PLATFORMS) }),
    query: z.strictObject({
      wait: z.number().positive().max(600).describe('Seconds to wait for each thing that the person does'),
    }),
    handle({ core, body: { person, platform: name }, wait = { ms: 0 }, respond }) {
      const platform = chat.platforms[name];
      if (!platform)
        throw new Problem('not_found', `The server was started without the settings for ${name}.`);
      const { directory } = core.rulebook;
      const user = directory.isNamed(person) && directory.idsOf(person)[name];
      if (!user) {
        throw new Problem(
          'not_found',
          `The config that the server is running has no ${name} id for ${person}. Reload it with SIGHUP.`,
        );
      }
      const check = new LiveCheck(chat, platform, { person, user }, wait);
      async function* lines() {
        for await (const finding of check.findings()) yield `${JSON.stringify(finding)}\n`;
      }
      respond(200, 'application/x-ndjson; charset=utf-8');
      return Readable.from(lines(), { objectMode: false });
    },
  });
