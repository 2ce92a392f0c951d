import type { Rulebook } from '../../config/rulebook.ts';
import { Problem } from '../../wire/problems.ts';
import type { Changes, LedgerEvent } from '../changes.ts';
import type { Facts } from '../facts.ts';
import { sessionRefOf } from '../tasks/task.ts';
import type { Grant, Likeness } from './allowances.ts';
import { type Call, kindOf } from './call.ts';
import { askUnder, grantMatch } from './judge.ts';
import { grantOf, ruleOf, sessionGrantsFor } from './session.ts';
import { eligible } from './tally.ts';
import { type CallRuling, withChanges } from './transition.ts';
import { type Ballot, vote } from './vote.ts';

export interface Bounds {
  covers: Likeness;
  uses: number;
  lastsMs: number;
}

/** Whether this person's Approve may stand for more than the one call. */
function mayGrant(rulebook: Rulebook, call: Call, person: string): boolean {
  const { agent, document, terms, progress } = call;
  const { ask } = progress;
  const tool = rulebook.tools.find(document.tool);
  if (call.state !== 'pending' || kindOf(call) !== 'approval' || !tool || ask?.quorum !== 1) return false;
  if (tool.action === 'destructive' || tool.alwaysAsks) return false;
  // Someone whom only escalation brought in is not asked about the next call, so cannot answer for it.
  const rule = ruleOf(rulebook, agent, document.tool, ask);
  const { approvers } = askUnder(rulebook, agent, rule, terms);
  return eligible(rulebook, { ...ask, approvers }).includes(person);
}

/** What a grant for more like it could cover, narrowest first. Nothing, if this person can give none. */
export function grantable(rulebook: Rulebook, call: Call, person: string): Likeness[] {
  // Such a grant can cover other people's calls, which would tell them of a private one.
  if (call.progress.label.level === 'private' || !mayGrant(rulebook, call, person)) return [];
  return call.terms.snapshot.resource === null ? ['arguments'] : ['arguments', 'resource'];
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
    task: sessionRefOf(facts.task),
    permission: null,
    toolDigest: tool.digest,
    rule: progress.ask?.rule ?? null,
    by: ballot.person,
    createdAt: now,
    expiresAt: now + lastsMs,
  };
  return withChanges(approval, { grants: [grant], events: [eventOf('given', grant, grant.by, now)] });
}

/** The end of its session deletes such a grant. */
const NEVER = Number.MAX_SAFE_INTEGER;

/** Approves the call and gives the session what the call's card offered: both, or neither. */
export function approveForSession(call: Call, facts: Facts, ballot: Omit<Ballot, 'vote'>): CallRuling {
  const { now, agentState } = facts;
  const { agent, document, terms, task } = call;
  const approval = vote(call, facts, { ...ballot, vote: 'approve' });
  if (approval.refusal) return approval;

  const { progress } = approval.call;
  if (!terms.offer || !progress.ask || !mayGrant(agentState.rulebook, { ...call, progress }, ballot.person))
    throw notGrantable();
  // Another card may have given the same since, and one Revoke must end it.
  const held = sessionGrantsFor(
    facts,
    progress.ask,
    ruleOf(agentState.rulebook, agent, document.tool, progress.ask),
  );
  const grants = terms.offer
    .filter((permission) => !grantOf(held, permission))
    .map(
      (permission, index): Grant => ({
        ...{ agent, task, permission, toolDigest: null, match: null, uses: null },
        ref: `grant-${call.ref}-${index + 1}`,
        call: call.ref,
        covers: 'session',
        rule: progress.ask?.rule ?? null,
        by: ballot.person,
        createdAt: now,
        expiresAt: NEVER,
      }),
    );
  return withChanges(approval, {
    grants,
    events: grants.map((grant) => eventOf('given', grant, grant.by, now)),
  });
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
  const { ref, agent, task, call, covers, permission, uses, expiresAt } = grant;
  const bounds = permission ? { kind: permission.kind } : { uses, until: expiresAt };
  return {
    at,
    type: `grant.${name}`,
    actor,
    agent,
    task,
    call,
    data: { grant: ref, covers, ...bounds },
  };
}
