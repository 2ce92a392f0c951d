import { type Label, narrowest } from '../../audience/label.ts';
import { shareOf } from '../../config/schema/share.ts';
import { digestOf } from '../../policy/digest.ts';
import type { CallDocument, CallState, Snapshot, SubmitRequest } from '../../wire/calls.ts';
import { isoTime, LIMITS } from '../../wire/primitives.ts';
import { Problem } from '../../wire/problems.ts';
import { isLarge } from '../../wire/size.ts';
import { type Facts, writingLabel } from '../facts.ts';
import { refuseIfHeld } from '../holds.ts';
import { pastShare } from '../shares.ts';
import { refuseIfStopped, requireLease } from '../tasks/lease.ts';
import { isActive } from '../tasks/task.ts';
import { boundDigest } from './bound-digest.ts';
import { type Call, isOpen, isUnclaimed, type Progress, type Terms } from './call.ts';
import { claim, claimed, refuseIfRunBySignoff } from './claim.ts';
import { fingerprintOf, judge, resourceOf, type Verdict } from './judge.ts';
import { digestOfRemarks, withoutText } from './omit.ts';
import { decisionOf } from './record.ts';
import { begin, type CallRuling, move, unchanged } from './transition.ts';

const HOUR_MS = 3_600_000;
const DEFAULT_EXPIRY_MS = 24 * HOUR_MS;
const MOST_OPEN_CARDS = 20;
const COUNTED_EXACTLY_FROM = 0.8 * LIMITS.pendingCalls;
const LONGEST_RESOURCE = 2_000;

export interface Submission {
  ref: string;
  request: SubmitRequest;
  /** The plan from the tool's dry run, which takes the place of the agent's. */
  plan?: unknown;
  /** It came through the MCP gateway. */
  gateway?: boolean | undefined;
  /** Only for a call that takes another's place. */
  replaces?: Terms['replaces'];
  label?: Label;
  mustAsk?: string | undefined;
}

const STATES = { allow: 'allowed', ask: 'pending', deny: 'denied', handoff: 'handed_off' } as const;

/** Judges a new call. Under a control it is refused, and nothing is stored. */
export function submit(facts: Facts, submission: Submission): CallRuling {
  const { agentState, task, now } = facts;
  const { request } = submission;
  const tool = agentState.rulebook.tools.find(request.tool);
  refuseIfStopped(task);
  refuseIfHeld(agentState.holds, { agent: agentState.agent, task, credential: tool?.credential });
  const notAfter = task && requireLease(task, request.lease, now);

  const { call: whole, verdict } = judged(facts, submission);
  const call = whole.state === 'denied' && isLarge(whole.document) ? withoutText(whole, request) : whole;
  refuseIfTooMany(call, facts);
  if (request.claim_id !== undefined && call.state === 'allowed') {
    refuseIfRunBySignoff(call);
    call.state = 'running';
    Object.assign(call.progress, claimed(call, facts, request.claim_id));
  }
  const { changes } = begin(call, facts, agentState.agent);
  if (verdict.spending) changes.spent = [verdict.spending];
  changes.counted = countsBehind(call, facts, verdict);
  return { call, notAfter, changes };
}

function refuseIfTooMany(call: Call, { agentState, pending, open }: Facts): void {
  if (call.state === 'pending' && pending >= LIMITS.pendingCalls) {
    throw new Problem(
      'too_many_pending',
      `${LIMITS.pendingCalls} calls of this agent already wait for a person.`,
    );
  }
  const share = shareOf(agentState.rulebook.agent(call.agent), 'open_calls');
  if (isOpen(call) && open >= share) throw pastShare(call.agent, 'open_calls', share);
}

/** What could have given another verdict, had more been used: a limit with room left, or the nearly full count of asks. */
function countsBehind({ state }: Call, { pending }: Facts, { passed }: Verdict): string[] {
  const limits = passed.flatMap(({ rule, why }) => (rule.limit && why === 'must_ask' ? rule.key : []));
  return state === 'pending' && pending >= COUNTED_EXACTLY_FROM ? [...limits, 'pending'] : limits;
}

/** The same call again: its record, a takeover by the task's new worker, or a claim. */
export function resubmit(stored: Call, facts: Facts, request: SubmitRequest): CallRuling {
  if (!isSameCall(stored, request))
    throw new Problem('call_id_reused', 'Another call already has this call_id.');
  const { task, now } = facts;
  const notAfter = task && isActive(task) ? requireLease(task, request.lease, now) : undefined;
  const takenOver = notAfter !== undefined && isUnclaimed(stored) && stored.progress.lease !== request.lease;
  const progress = takenOver ? { ...stored.progress, lease: request.lease } : stored.progress;

  if (request.claim_id !== undefined && decisionOf(stored).decision === 'allow') {
    refuseIfRunBySignoff(stored);
    return claim({ ...stored, progress }, facts, request.claim_id);
  }
  if (!takenOver) return unchanged(stored);
  return { ...move(stored, facts, { actor: stored.agent, event: 'taken_over', progress }), notAfter };
}

function isSameCall({ agent, document, terms }: Call, request: SubmitRequest): boolean {
  if (terms.fingerprint !== fingerprintOf(agent, request) || document.task_id !== request.task_id)
    return false;
  if (terms.omitted !== undefined) return terms.omitted === digestOfRemarks(request);
  return (
    document.summary === request.summary &&
    (terms.dryRun === true || digestOf(document.plan) === digestOf(request.plan))
  );
}

/** The call's first version, as policy would have it. */
export function judged(facts: Facts, submission: Submission): { call: Call; verdict: Verdict } {
  const { agentState, task, now } = facts;
  const { rulebook, agent } = agentState;
  const { ref, request, mustAsk } = submission;
  const { call_id, tool: name, args, task_id, summary, lease } = request;
  const plan = submission.plan ?? request.plan;
  const document: CallDocument = { call_id, dot_id: agent, tool: name, args, task_id, summary, plan };

  const fingerprint = fingerprintOf(agent, document);
  const denial = agentState.denials.find((one) => one.fingerprint === fingerprint && now < one.until);
  const byPolicy = judge(facts, { tool: name, args, fingerprint, mustAsk });
  const verdict: Verdict =
    denial && byPolicy.decision !== 'deny'
      ? {
          decision: 'deny',
          reason: 'a person has just denied the same call',
          tool: byPolicy.tool,
          passed: [],
        }
      : byPolicy;
  const { tool, rule, ask } = verdict;

  const own = writingLabel(agentState, task);
  const label = submission.label ? narrowest(submission.label, own) : own;
  const expiresAt = now + (rule?.expires_in ?? DEFAULT_EXPIRY_MS);
  const state: CallState = STATES[verdict.decision];
  const settings = rulebook.agent(agent);
  const overLimits = verdict.passed.filter(({ why }) => why === 'limit').map((one) => one.rule.key);

  const terms: Terms = {
    digest: boundDigest(agent, document, {
      toolDefinition: tool?.digest,
      task: task?.ref,
      intentVersion: task?.intent.version,
      binding: task?.execution.binding,
    }),
    fingerprint,
    tool: tool && {
      name: tool.name,
      digest: tool.digest,
      schema: tool.schemaDigest,
      credential: tool.credential,
    },
    runBy: submission.gateway ? 'gateway' : (tool?.runBy ?? 'agent'),
    reason: verdict.reason,
    errors: verdict.errors,
    allowedTools: settings?.allowed_tools ?? [],
    expiresAt,
    snapshot: {
      principal: agent,
      tenant: rulebook.config.tenant,
      environment: task?.environment ?? null,
      tool: name,
      action_class: tool?.action ?? 'write',
      resource: briefly(resourceOf(tool, args)),
      data_label: label.level,
      approval_mode: modeOf(verdict),
      matched_rule: rule?.number ?? null,
      expires_at: isoTime(expiresAt),
      policy_version: rulebook.version,
    },
    channel: task ? task.channel : (settings?.channel ?? null),
    owner: task?.owner,
    requester: task?.requester ?? undefined,
    spent: verdict.spending?.key,
    overLimits: overLimits.length > 0 ? overLimits : undefined,
    dryRun: submission.plan === undefined ? undefined : true,
    crowded: ask && !submission.replaces && facts.pending >= MOST_OPEN_CARDS ? true : undefined,
    replaces: submission.replaces,
  };
  const progress: Progress = {
    label,
    ask,
    votes: [],
    lease,
    ...(state === 'pending' && nudges(verdict, now, expiresAt)),
  };
  if (denial?.note && [null, task?.ref].includes(denial.privateTo))
    progress.notes = [{ decision: 'deny', text: denial.note }];

  const call: Call = {
    ref,
    agent,
    task: task?.ref ?? null,
    state,
    version: 1,
    createdEpoch: agentState.epoch,
    createdAt: now,
    changedAt: now,
    document,
    terms,
    progress,
  };
  return { verdict, call };
}

/** Every list reads the snapshot, so a resource too long to be a name stands there as its digest. */
const briefly = (resource: unknown): unknown =>
  JSON.stringify(resource).length > LONGEST_RESOURCE ? `sha256:${digestOf(resource)}` : resource;

function modeOf({ decision, rule, ask, grant }: Verdict): Snapshot['approval_mode'] {
  if (decision === 'ask') return ask?.quorum === 1 ? 'person' : 'quorum';
  if (decision === 'handoff') return 'handoff';
  if (grant) return 'grant';
  return rule ? 'rule' : 'refused';
}

function nudges({ rule }: Verdict, now: number, expiresAt: number): Partial<Progress> {
  const halfway = Math.floor((expiresAt - now) / 2);
  const remindAfter = rule?.remind_after ?? Math.min(HOUR_MS, halfway);
  return {
    remindAt: remindAfter === 'never' ? undefined : now + remindAfter,
    escalateAt: rule?.escalate_to && now + (rule.escalate_after ?? halfway),
  };
}
