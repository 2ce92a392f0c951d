import type { ProvidedTool } from '../../config/catalog.ts';
import { NOTHING_LEARNED, Rulebook } from '../../config/rulebook.ts';
import type { Config } from '../../config/schema/index.ts';
import type { PolicyTest } from '../../config/schema/tests.ts';
import { fingerprintOf, judge, type Verdict } from '../calls/judge.ts';
import { QUESTION_TOOL } from '../calls/question.ts';
import { factsWithoutHistory } from '../facts.ts';
import { create } from '../tasks/create.ts';
import { SCHEDULE_TOOL } from '../triggers/request.ts';

/** A call that nobody made, with the task that it would be in. */
export interface ImaginedCall
  extends Pick<
    PolicyTest,
    'tool' | 'args' | 'origin' | 'requester' | 'trigger' | 'environment' | 'folder' | 'host'
  > {
  agent: string;
  now: number;
  taskId?: string | undefined;
}

export const serverOf = ({ mcp_servers }: Config, tool: string): string | undefined =>
  Object.keys(mcp_servers).find((name) => tool.startsWith(`${name}.`));

/** The rulebook of a config that no server runs. A tool among `served` that is no MCP server's is left out. */
export function rulebookOf(config: Config, served: Pick<ProvidedTool, 'name' | 'schema'>[] = []): Rulebook {
  const provided = served.flatMap((tool) => {
    const server = serverOf(config, tool.name);
    return server ? { ...tool, server } : [];
  });
  return new Rulebook(config, 0, {
    ...NOTHING_LEARNED,
    tools: { signoff: [SCHEDULE_TOOL, QUESTION_TOOL], provided },
  });
}

/** Only a running MCP server can say what its tool takes, so without one it takes anything. */
export const takingAnything = ({ tool }: { tool: string }) => ({ name: tool, schema: {} });

/** What the server would decide for an agent with no history. */
export function judgeImagined(rulebook: Rulebook, call: ImaginedCall): Verdict {
  const { agent, now, tool, args, requester, trigger, environment, taskId } = call;
  const facts = factsWithoutHistory(rulebook, agent, now);
  const origin = call.folder || call.host ? 'session' : call.origin;
  const folder = call.folder ?? (typeof args.cwd === 'string' ? args.cwd : '/project');
  if (origin || requester || trigger || environment || taskId) {
    facts.task = create(facts.agentState, now, {
      ref: 'sample',
      request: { task_id: taskId ?? 'sample', outcome: 'A sample task', environment },
      origin: origin ?? (requester ? 'chat' : trigger ? 'schedule' : 'agent'),
      actor: requester ?? rulebook.agent(agent)?.owner ?? agent,
      trigger: trigger ? { name: trigger, slot: '' } : undefined,
      session:
        origin === 'session' ? { place: { host: call.host ?? 'sample', folder }, deadline: now } : undefined,
    }).task;
  }
  return judge(facts, { tool, args, fingerprint: fingerprintOf(agent, call) });
}

/** The people and Slack user groups who may answer. */
export const askedBy = ({ directory }: Rulebook, { ask }: Verdict): string[] =>
  directory.expand(ask?.approvers ?? []).filter((person) => person !== ask?.excluded);
