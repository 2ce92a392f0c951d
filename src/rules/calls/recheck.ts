import { BUDGET_PREFIX } from '../../config/catalog.ts';
import { Problem } from '../../wire/problems.ts';
import { SIGNOFF } from '../changes.ts';
import type { Facts } from '../facts.ts';
import { allowanceOf, type Cost, SPENT, type Usage } from './allowances.ts';
import { type Ask, type Call, isUnclaimed, kindOf } from './call.ts';
import { close } from './close.ts';
import { judge, type Verdict } from './judge.ts';
import { LEFT_TO_GATEWAY } from './session.ts';
import { approvals, unconfirmed, widened } from './tally.ts';
import { type CallRuling, move, unchanged } from './transition.ts';

interface Rejudgement {
  /** Who is asked now. */
  ask?: Ask;
  /** Why the call no longer stands. */
  void?: string;
  /** Why, if that is only because other calls were claimed first. The call is then judged as a new one. */
  overtaken?: string | undefined;
  /** What running it takes from its rule's limit. */
  cost?: Cost | undefined;
  /** It stands if Slack confirms a user group, and must not run until then. */
  waits?: Problem;
}

/** Judges an unclaimed call again, by the current config and facts. */
export function rejudge(call: Call, facts: Facts): Rejudgement {
  const today = judgeAgain(call, facts);
  const { rulebook } = facts.agentState;
  if (!today.void || rulebook.lastKnown === rulebook) return today;
  const known = judgeAgain(call, {
    ...facts,
    agentState: { ...facts.agentState, rulebook: rulebook.lastKnown },
  });
  return known.void
    ? known
    : { ...known, waits: new Problem('unavailable', `${unconfirmed(rulebook)}. Try again.`) };
}

function judgeAgain(call: Call, facts: Facts): Rejudgement {
  const { document, terms, progress } = call;
  const { rulebook } = facts.agentState;
  const mustAsk = progress.ask && 'a person was asked';
  const verdict = judge(
    { ...facts, usage: usageFor(call, facts) },
    {
      tool: document.tool,
      args: document.args,
      fingerprint: terms.fingerprint,
      mustAsk,
      toGateway: terms.reason === LEFT_TO_GATEWAY,
    },
  );

  if (verdict.tool?.digest !== terms.tool?.digest) return { void: 'The tool’s definition has changed' };
  if (verdict.decision === 'allow') return verdict.grant ? {} : { cost: verdict.spending };
  const overtaken = progress.ask ? undefined : whyOvertaken(call, verdict);
  const isHandoff = kindOf(call) === 'handoff';
  if (isHandoff && verdict.decision !== 'handoff') return { void: 'The rules no longer give it to a person' };
  if ((verdict.decision !== 'ask' && !isHandoff) || !verdict.ask)
    return { void: `It is no longer allowed: ${verdict.reason}`, overtaken };
  if (!progress.ask) return { void: `It now needs a person: ${verdict.reason}`, overtaken };

  const ask = widened(verdict.ask, progress);
  const stands = call.state === 'pending' || approvals(rulebook, ask, progress.votes) >= ask.quorum;
  return stands ? { ask } : { void: 'Those who approved it are no longer enough' };
}

/**
 * A limit that a call was past stays past, and it takes no grant but its own. What a person approved takes no room in
 * a limit. Whether a budget has room is for the vote and the claim to find, since it may have some again by then.
 */
function usageFor({ terms, progress }: Call, { agentState, usage }: Facts): Usage {
  return {
    get(key) {
      if (key.startsWith(BUDGET_PREFIX)) return undefined;
      if (terms.overLimits?.includes(allowanceOf(key))) return SPENT;
      if (agentState.grants.some(({ ref }) => ref === key)) return key === terms.spent ? undefined : SPENT;
      return progress.ask ? undefined : usage.get(key);
    },
  };
}

function whyOvertaken({ terms }: Call, { repeats, passed }: Verdict): string | undefined {
  if (repeats) return 'It was allowed, but the same write was claimed first';
  const isFull = passed.some(({ rule, why }) => why === 'limit' && !terms.overLimits?.includes(rule.key));
  return isFull ? 'It was allowed, but by its claim the limit had no room for it' : undefined;
}

/** After a new config: voids the call, or keeps its card true to who is asked now. */
export function recheck(call: Call, facts: Facts): CallRuling {
  if (!isUnclaimed(call)) return unchanged(call);
  // Holds and twins are temporary, so only the claim checks them.
  const today = rejudge(call, {
    ...facts,
    agentState: { ...facts.agentState, holds: [], cancelling: false },
    twins: [],
  });
  if (today.void) return close(call, facts, SIGNOFF, today.void);
  if (JSON.stringify(today.ask) === JSON.stringify(call.progress.ask)) return unchanged(call);
  return move(call, facts, { actor: SIGNOFF, event: 'reassigned', progress: { ask: today.ask } });
}
