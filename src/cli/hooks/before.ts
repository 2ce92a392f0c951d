import { Attempt, report } from '../../client/attempt.ts';
import { type Link, SignoffError } from '../../client/link.ts';
import type { CallRecord } from '../../wire/calls.ts';
import { callOf } from './call.ts';
import { approvalOf, contextOf } from './context.ts';
import { goesToGateway } from './gateway.ts';
import type { Host, Input } from './hosts.ts';
import { isSame, OpenCalls } from './open-calls.ts';
import { askInChat, mayAsk } from './questions.ts';
import { Replies } from './replies.ts';
import { sessionOf } from './session.ts';

/** An id need not be secret, since only the key gives access, and `crypto` is slow to load. */
const uniqueId = () => [Date.now(), Math.random(), Math.random()].map((part) => part.toString(36)).join('-');

/** What to tell the host before a tool runs. A throw is a denial too. */
export async function before(
  link: Link,
  host: Host,
  event: Input,
  signal: AbortSignal,
): Promise<Input | undefined> {
  const session = sessionOf(host, event);
  const { tool, args, input, inputOf } = callOf(host, event, session.folder);
  const open = new OpenCalls(event);
  const offered = open.list().find(({ offer }) => offer?.tool === tool && isSame(offer.args, args));
  if (offered) open.drop(offered);
  const request = offered?.offer ?? { call_id: uniqueId(), tool, args };
  const to_gateway = goesToGateway(host, event, tool, session.folder) || undefined;
  const attempt = new Attempt(link, { session, to_gateway, ...request }, uniqueId());
  const attemptOf = (tool: string, args: Input) =>
    new Attempt(link, { call_id: uniqueId(), tool, args, session }, uniqueId());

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

  const replies = new Replies(event);

  try {
    const answer = await attempt.obtain({ signal, canRun });
    if ('permit' in answer) {
      const { permit } = answer;
      const edited = editOf(permit);
      replies.add(permit);
      const asks = tool_name === host.questionTool && mayAsk(permit);
      const { answers, said = [] } = asks ? await askInChat(edited ?? input, attemptOf, replies, signal) : {};
      // A host that tells the model only with a result may yet refuse the tool, so there the replies wait for a result.
      const told = host.tellAfter && !answers ? [] : replies.take();
      const context = [...contextOf(permit, edited), ...said, ...told].join('\n') || undefined;
      if (answers) {
        // The tool has done its work here. Whatever becomes of the report, the model is owed the answers.
        await report(link, use(), 'succeeded', undefined, signal).catch(() => {});
        return host.answer({ ...(edited ?? input), answers }, context);
      }
      open.keep({ ...use(), inputs: tool_use_id ? undefined : [input, edited ?? {}], context });
      return host.allow({ approval: approvalOf(permit, edited), edited, context });
    }
    const { notice, record } = answer;
    replies.add(record);
    const deny = (why: string) => host.deny([`Signoff: ${why}`, ...replies.take()].join('\n'));
    if (!record) await attempt.giveUp({ withdraw: true });
    if (record?.state !== 'allowed') return deny(notice.message);
    open.keep({ ...use(), offer: record.call });
    return deny(
      `An approver changed this call, so it was not run. Call ${tool_name} again with exactly this input, which is approved: ${JSON.stringify(editOf(record))}`,
    );
  } catch (error) {
    if (!(error instanceof SignoffError)) await attempt.giveUp({ withdraw: true });
    throw error;
  }
}
