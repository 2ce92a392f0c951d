import fs from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import { STARTER_POLICY } from '../../src/cli/hooks/policy.ts';
import type { Surface } from '../../src/playground/slack/surface.ts';
import { median, type Study, until } from '../scenario.ts';
import { AGENTS, APPROVER, configWith } from '../workload.ts';

const SESSION = z.object({ commands: z.array(z.string()), folder: z.string().optional() });
const ALLOW = 'Allow for this session';

const offers = (surface: Surface | undefined, label: string) =>
  surface?.buttons.some((one) => one.label === label) ?? false;

/** A line for each session: `{commands}`, and `folder` if it is not `/app`. The commands are judged, and never run. */
function sessionsIn(file: string): z.output<typeof SESSION>[] {
  const lines = fs.readFileSync(file, 'utf8').split('\n');
  return lines.flatMap((line, index) => {
    try {
      return line.trim() === '' ? [] : SESSION.parse(JSON.parse(line.trim()));
    } catch {
      throw new Error(`Line ${index + 1} of ${file} is not JSON such as {"commands": ["ls"]}.`);
    }
  });
}

/** Counts the cards that the starter policy raises, for an approver who allows a session whatever is offered. */
export const codingSessions = (file: string): Study => ({
  name: 'coding-sessions',
  async run(rig) {
    const { tools, rules } = parse(STARTER_POLICY);
    tools['shell.run'].show = 'all';
    const { agents, slack } = await rig.stage({ config: configWith({ tools, rules }) });
    const approver = slack.as(APPROVER);
    const counts: number[] = [];
    const answered = new Set<string>();
    let commands = 0;
    let grants = 0;

    /** A long command is approved on the last page of its Review dialog. */
    async function approve(channel: string): Promise<void> {
      // One call waits at a time, but the card before it may not have been redrawn yet.
      const card = () =>
        slack.messages(channel).findLast((one) => !answered.has(channel + one.id) && offers(one, 'Deny'));
      await until('a card', () => card() !== undefined);
      let shown = card();
      answered.add(channel + shown.id);
      while (!offers(shown, 'Approve')) {
        const before = approver.modal;
        await approver.press(shown, offers(shown, 'Next') ? 'Next' : 'Review');
        await until('a page', () => approver.modal !== before && offers(approver.modal, 'Deny'));
        shown = approver.modal;
      }
      grants += Number(offers(shown, ALLOW));
      await approver.press(shown, offers(shown, ALLOW) ? ALLOW : 'Approve');
    }

    for (const [index, { commands: all, folder = '/app' }] of sessionsIn(file).entries()) {
      const agent = agents[index % AGENTS.length];
      const session = { id: `session-${index}`, host: 'Claude Code', folder };
      let cards = 0;
      for (const command of all) {
        const { call, claim_id } = agent.newCall('shell.run', { args: { command, cwd: folder }, session });
        const { state } = await agent.post('/v1/calls', { claim_id, ...call }, { status: 201 });
        if (state === 'pending') {
          cards++;
          await approve(agent.channel);
          await agent.post(
            `/v1/calls/${call.call_id}/claim?wait=30`,
            { claim_id },
            { status: 200, state: 'running' },
          );
        }
        await agent.succeed(call.call_id, claim_id);
      }
      commands += all.length;
      counts.push(cards);
    }
    const cards = counts.reduce((sum, count) => sum + count, 0);
    return [
      { measure: 'cards for 100 commands', value: (100 * cards) / commands, target: { under: 12 } },
      { measure: 'of those, allowed for the session', value: (100 * grants) / commands },
      { measure: 'cards in the median session', value: median(counts) },
    ];
  },
});
