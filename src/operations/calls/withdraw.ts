import type { Call } from '../../rules/calls/call.ts';
import { withdraw } from '../../rules/calls/close.ts';
import { admit, type Caller } from '../../rules/facts.ts';
import type { Core } from '../core/core.ts';
import { changeCall } from './change.ts';

export const withdrawCall = (core: Core, caller: Caller, callId: string): Promise<Call> =>
  changeCall(core, { agent: caller.agent, ref: core.refOf(caller.agent, callId) }, (call, facts) => {
    admit(facts.agentState, caller);
    return withdraw(call, facts);
  });
