import { type Call, type CallHead, isUnclaimed } from '../calls/call.ts';
import { type Replacement, supersede } from '../calls/supersede.ts';
import { SIGNOFF } from '../changes.ts';
import { eachCall, including, move, type Situation } from '../tasks/transition.ts';

const MOST_FLAGS = 20;

/** An older card may stand where the memory is hidden, so this speaks of no memory and no person. */
const WHY = 'Something that the task relied on has changed';

/** The task has read or stored something private, so all that it writes from now on is its owner's alone. */
export function makePrivate(situation: Situation): Situation {
  const { agent, owner, label } = situation.task;
  if (label.level === 'private') return situation;
  return move(including(situation, { tainted: [agent] }), {
    actor: agent,
    event: 'made_private',
    task: { label: { level: 'private', person: owner } },
  });
}

/** Tells the task's worker, through its record and its next heartbeat. */
export function flag(situation: Situation, words: string): Situation {
  const flags = [...(situation.task.execution.flags ?? []), words].slice(-MOST_FLAGS);
  return move(situation, { actor: SIGNOFF, event: 'flagged', execution: { flags } });
}

/** What people were asked while the task believed something else, they are asked again. */
export const askAgain = (
  situation: Situation,
  asked: Call[],
  names: () => Pick<Replacement, 'ref' | 'callId'>,
): Situation =>
  eachCall(situation, (head) => {
    const document = asked.find(({ ref }) => ref === head.ref)?.document;
    if (!document || !wasAsked(head)) return false;
    return supersede({ ...head, document }, situation, {
      ...names(),
      usage: new Map(),
      by: SIGNOFF,
      why: WHY,
      mustAsk: true,
    });
  });

export const wasAsked = (call: CallHead): boolean => isUnclaimed(call) && call.progress.ask !== undefined;
