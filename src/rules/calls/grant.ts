import type { Rulebook } from '../../config/rulebook.ts';
import { Problem } from '../../wire/problems.ts';
import type { Changes, LedgerEvent } from '../changes.ts';
import type { Facts } from '../facts.ts';
import type { Grant } from './allowances.ts';
import { type Call, kindOf } from './call.ts';
import { askUnder, grantMatch } from './judge.ts';
import { eligible } from './tally.ts';
import { type CallRuling, withChanges } from './transition.ts';
import { type Ballot, vote } from './vote.ts';

export interface Bounds extends Pick<Grant, 'covers' | 'uses'> {
  lastsMs: number;
}

/** What a grant from this person could cover, narrowest first. Nothing, where one Approve may not stand for more. */
export function grantable(rulebook: Rulebook, call: Call, person: string): Grant['covers'][] {
  const { agent, document, terms, progress } = call;
  const { ask, label } = progress;
  const tool = rulebook.tools.find(document.tool);
  if (call.state !== 'pending' || kindOf(call) !== 'approval' || !tool || ask?.quorum !== 1) return [];
  // Others can list a grant, which would tell them of a private call.
  if (tool.action === 'destructive' || tool.alwaysAsks || label.level === 'private') return [];
  // Someone whom only escalation brought in is not asked about the next call, so cannot answer for it.
  const rule = rulebook.rulesFor(agent, document.tool).find(({ key }) => key === ask.rule);
  const { approvers } = askUnder(rulebook, agent, rule, terms);
  if (!eligible(rulebook, { ...ask, approvers }).includes(person)) return [];
  return terms.snapshot.resource === null ? ['arguments'] : ['arguments', 'resource'];
}

/** Approves the call and gives a grant for more like it: both, or neither. */
export function approveAndGrant(
  call: Call,
  facts: Facts,
  ballot: Omit<Ballot, 'vote'>,
  { covers, uses, lastsMs }: Bounds,
): CallRuling {
  const { now, agentState } = facts;
  const { agent, document, terms } = call;
  const approval = vote(call, facts, { ...ballot, vote: 'approve' });
  if (approval.refusal) return approval;

  const { progress } = approval.call;
  const tool = agentState.rulebook.tools.find(document.tool);
  const offered = grantable(agentState.rulebook, { ...call, progress }, ballot.person).includes(covers);
  const match = offered && tool && grantMatch(covers, tool, { ...document, fingerprint: terms.fingerprint });
  if (!match) throw notGrantable();
  const grant: Grant = {
    ...{ agent, covers, match, uses },
    ref: `grant-${call.ref}`,
    call: call.ref,
    toolDigest: tool.digest,
    rule: progress.ask?.rule ?? null,
    by: ballot.person,
    createdAt: now,
    expiresAt: now + lastsMs,
  };
  return withChanges(approval, { grants: [grant], events: [eventOf('given', grant, grant.by, now)] });
}

export const notGrantable = (): Problem =>
  new Problem('forbidden', 'You cannot give a grant for this call, so nothing was changed.');

/** The claim would refuse what the grant allowed. Judging those calls again tells their agent sooner. */
export const revocation = (grant: Grant, person: string, now: number): Changes => ({
  revokedGrants: [grant],
  events: [eventOf('revoked', grant, person, now)],
  jobs: [{ kind: 'recheck', subject: grant.agent, agent: grant.agent }],
});

function eventOf(name: string, grant: Grant, actor: string, at: number): LedgerEvent {
  const { ref, agent, call, covers, uses, expiresAt } = grant;
  return {
    at,
    type: `grant.${name}`,
    actor,
    agent,
    call,
    data: { grant: ref, covers, uses, until: expiresAt },
  };
}
