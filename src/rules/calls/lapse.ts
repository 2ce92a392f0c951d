import { SIGNOFF } from '../changes.ts';
import { type Call, type CallHead, deadlineOf, isUnclaimed, isWrite } from './call.ts';
import { widened } from './tally.ts';
import { type CallRuling, move, unchanged, type When } from './transition.ts';

/** The call's time to be answered, claimed or reported is over. */
export function isOverdue(call: Call, now: number): boolean {
  if (isUnclaimed(call)) return call.terms.expiresAt <= now;
  return call.state === 'running' && (deadlineOf(call) ?? 0) <= now;
}

/** What time alone does to a call. Silence never approves. */
export function lapse(call: Call, facts: When): CallRuling {
  const { now } = facts;
  const { ask, sent = [], remindAt, escalateAt } = call.progress;
  if (isOverdue(call, now)) {
    if (call.state === 'running') return lose(call, facts, 'No result came in time');
    const because = call.state === 'pending' ? 'Nobody answered in time' : 'It was not claimed in time';
    return move(call, facts, { actor: SIGNOFF, to: 'expired', progress: { because } });
  }
  if (call.state !== 'pending' || !ask) return unchanged(call);
  if (escalateAt !== undefined && escalateAt <= now) {
    const escalated = { sent: [...sent, 'escalation' as const], escalateAt: undefined };
    return move(call, facts, {
      actor: SIGNOFF,
      event: 'escalated',
      progress: { ...escalated, ask: widened(ask, escalated) },
    });
  }
  if (remindAt === undefined || remindAt > now) return unchanged(call);
  return move(call, facts, {
    actor: SIGNOFF,
    event: 'reminded',
    progress: { sent: [...sent, 'reminder'], remindAt: undefined },
  });
}

/** Nobody is left to say how a running call went. A write may have happened; a read simply fails. */
export function lose<C extends CallHead>(call: C, facts: When, because: string): CallRuling<C> {
  if (isWrite(call)) return move(call, facts, { actor: SIGNOFF, to: 'unknown', progress: { because } });
  return move(call, facts, { actor: SIGNOFF, to: 'failed', progress: { because, checking: undefined } });
}
