import { callPath, report } from '../../client/attempt.ts';
import { isRefusal, type Link } from '../../client/link.ts';
import type { Host, Input } from './hosts.ts';
import { isSame, type OpenCall, OpenCalls } from './open-calls.ts';
import { Replies } from './replies.ts';
import { endSession } from './session.ts';

const LONGEST_ERROR = 200;

/** A tool that the host refused looks the same as one that it stopped half way, or whose hook failed. */
const NO_RESULT = {
  outcome: 'unknown',
  evidence:
    'The turn ended with no result. The coding agent may have refused the tool, stopped it or run it.',
} as const;

/** What to tell a host that takes the approver's words only with the tool's result. */
export function contextAfter(host: Host, event: Input): Input | undefined {
  if (!host.tellAfter || !Object.hasOwn(host.after, String(event.hook_event_name))) return undefined;
  const own = useOf(event, new OpenCalls(event).list())?.context ?? [];
  const context = [own, new Replies(event).take()].flat().join('\n');
  return context ? host.tellAfter(context, event) : undefined;
}

/** Reports a tool's result, or at the end of a turn closes the calls that got none. */
export async function after(link: Link, host: Host, event: Input, signal: AbortSignal): Promise<void> {
  const name = String(event.hook_event_name);
  const open = new OpenCalls(event);
  const close = async (call: OpenCall) => {
    const { outcome, evidence } = call.result ?? NO_RESULT;
    try {
      if (call.offer) await link.send('DELETE', callPath(call.call_id), { signal });
      else await report(link, call, outcome, evidence, signal);
    } catch (error) {
      if (!isRefusal(error, 404, 409)) throw error;
    }
    open.drop(call);
  };

  const ending = host.after[name]?.(event);
  if (!ending) {
    // A subagent in the background goes on working when the main turn ends.
    const isOver = (call: OpenCall) =>
      name === 'SessionEnd' || call.result || call.agent_id === event.agent_id;
    await Promise.all(open.list().filter(isOver).map(close));
    if (name === 'SessionEnd') await endSession(link, event, signal);
    return;
  }
  const calls = open.list();
  // Codex turns a command that is only a patch into a call of its own, and reports that one alone.
  const command = calls.find(
    ({ tool_name, tool_use_id }) =>
      tool_name === 'Bash' && tool_use_id && tool_use_id === event.parent_tool_use_id,
  );
  const ended = [useOf(event, calls), event.tool_name === 'apply_patch' && command].filter((call) => !!call);
  // A tool's output may hold anything that it read, so only the first line of an error leaves the machine.
  const evidence = typeof ending.error === 'string' ? ending.error.split('\n')[0] : undefined;
  for (const call of ended) {
    call.result = { outcome: ending.outcome, evidence: evidence?.slice(0, LONGEST_ERROR) };
    open.keep(call);
  }
  await Promise.all(ended.map(close));
}

function useOf({ tool_name, tool_use_id, tool_input }: Input, calls: OpenCall[]): OpenCall | undefined {
  const uses = calls.filter(
    (call) => !call.offer && !call.result && call.tool_name === tool_name && call.tool_use_id === tool_use_id,
  );
  // The host, or another hook, may have changed the input since.
  return uses.find(({ inputs }) => inputs?.some((input) => isSame(input, tool_input))) ?? uses[0];
}
