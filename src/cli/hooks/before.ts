import { Attempt } from '../../client/attempt.ts';
import type { Link } from '../../client/link.ts';
import type { CallRecord } from '../../wire/calls.ts';
import type { Host, Input } from './hosts.ts';
import { isSame, OpenCalls } from './open-calls.ts';
import { callOf } from './tool-call.ts';

/** What to tell the host before a tool runs. A throw is a denial too. */
export async function before(
  link: Link,
  host: Host,
  event: Input,
  signal: AbortSignal,
): Promise<Input | undefined> {
  const { tool, args, input, inputOf } = callOf(host, event);
  const open = new OpenCalls(event.session_id);
  const offered = open.list().find(({ offer }) => offer?.tool === tool && isSame(offer.args, args));
  if (offered) open.drop(offered);
  const request = offered?.offer ?? { call_id: crypto.randomUUID(), tool, args };
  const attempt = new Attempt(link, request, crypto.randomUUID());

  const editOf = ({ call }: CallRecord) =>
    call.call_id === request.call_id || isSame(call.args, args) ? undefined : inputOf(call.args);
  const canRun = (replacement: CallRecord) => {
    const edited = editOf(replacement);
    return !edited || host.canEdit(input, edited);
  };
  const { tool_name, tool_use_id, agent_id } = event;
  const use = () => {
    const { call_id } = attempt.request;
    return { call_id, claim_id: attempt.claimId, at: Date.now(), tool_name, tool_use_id, agent_id };
  };

  try {
    const answer = await attempt.obtain({ signal, canRun });
    if ('permit' in answer) {
      const edited = editOf(answer.permit);
      open.keep({ ...use(), inputs: tool_use_id ? undefined : [input, edited ?? {}] });
      return host.allow({ approvers: answer.permit.votes.map(({ person }) => person), edited });
    }
    const { notice, record } = answer;
    if (!record) await attempt.giveUp({ withdraw: true });
    if (record?.state !== 'allowed') return host.deny(`Signoff: ${notice.message}`);
    open.keep({ ...use(), offer: record.call });
    return host.deny(
      `Signoff: An approver changed this call, so it was not run. Call ${tool_name} again with exactly this input, which is approved: ${JSON.stringify(editOf(record))}`,
    );
  } catch (error) {
    if (link.hasAnswered) await attempt.giveUp({ withdraw: true });
    throw error;
  }
}
