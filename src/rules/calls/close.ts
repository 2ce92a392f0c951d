import { Problem } from '../../wire/problems.ts';
import { type Call, type CallHead, isUnclaimed, stateForAgent } from './call.ts';
import { type CallRuling, move, unchanged, type When } from './transition.ts';

/** Ends an unclaimed call. It never ran, so it is safe to call it cancelled. */
export const close = <C extends CallHead>(
  call: C,
  facts: When,
  actor: string,
  because: string,
  to: 'cancelled' | 'superseded' = 'cancelled',
) => move(call, facts, { actor, to, progress: { because } });

/** Closes a call, or marks one that is already running so that its claim is not repeated. */
export function stop<C extends CallHead>(
  call: C,
  facts: When,
  actor: string,
  because: string,
): CallRuling<C> {
  if (isUnclaimed(call)) return close(call, facts, actor, because);
  if (call.progress.stopped || (call.state !== 'running' && !call.progress.checking)) return unchanged(call);
  return move(call, facts, { actor, event: 'stopped', progress: { stopped: true } });
}

export function withdraw(call: Call, facts: When): CallRuling {
  if (isUnclaimed(call)) return close(call, facts, call.agent, `${call.agent} withdrew it`);
  if (call.state === 'cancelled') return unchanged(call);
  throw refusalOf(call);
}

/** Says what a call is, to someone who took it for something else. */
export function refusalOf(call: Call): Problem {
  const { progress } = call;
  const state = stateForAgent(call);
  const sentence =
    state === 'pending' ? 'The call still waits for a person' : `The call is ${state.replace('_', ' ')}`;
  return new Problem(state, `${sentence}.${progress.because ? ` ${progress.because}.` : ''}`);
}
