import { type Label, narrowest } from '../../audience/label.ts';
import { entryName } from '../../config/agent-names.ts';
import { digestOf } from '../../policy/digest.ts';
import type { CallDocument, CallState, Snapshot, SubmitRequest } from '../../wire/calls.ts';
import { isoTime } from '../../wire/primitives.ts';
import { ASK_TOOL } from '../../wire/questions.ts';
import { type Facts, writingLabel } from '../facts.ts';
import { requesterOf } from '../requester.ts';
import { allowanceOf, type Spending, spendingsOf } from './allowances.ts';
import { boundDigest } from './bound-digest.ts';
import type { Call, Progress, Terms } from './call.ts';
import { fingerprintOf, judge, resourceOf, type Verdict } from './judge.ts';

const HOUR_MS = 3_600_000;
const DEFAULT_EXPIRY_MS = 24 * HOUR_MS;
const MOST_OPEN_CARDS = 20;
const LONGEST_RESOURCE = 2_000;

export const JUST_DENIED = 'a person has just denied the same call';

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

const STATES = { allow: 'allowed', ask: 'pending', deny: 'denied', handoff: 'pending' } as const;

/** What a new call takes from limits, grants and budgets. One that asks takes nothing until it is approved. */
export const spentBy = (call: Call, { spending, charge }: Verdict): Spending[] | undefined =>
  call.progress.ask ? undefined : spendingsOf(call, spending, charge);

/** Judges a submission, and builds the call's first version from the verdict. */
export function newCall(facts: Facts, submission: Submission): { call: Call; verdict: Verdict } {
  const { agentState, task, now } = facts;
  const { rulebook, agent } = agentState;
  const { ref, request, mustAsk } = submission;
  const { call_id, tool: name, args, task_id, summary, lease } = request;
  const plan = submission.plan ?? request.plan;
  const document: CallDocument = {
    call_id,
    dot_id: entryName(agent),
    tool: name,
    args,
    task_id,
    summary,
    plan,
  };

  const fingerprint = fingerprintOf(agent, document);
  const denial = agentState.denials.find((one) => one.fingerprint === fingerprint && now < one.until);
  const byPolicy = judge(facts, { tool: name, args, fingerprint, mustAsk, toGateway: request.to_gateway });
  const verdict: Verdict =
    denial && byPolicy.decision !== 'deny'
      ? {
          decision: 'deny',
          reason: JUST_DENIED,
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

  const requester = requesterOf(agent, task);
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
      principal: entryName(agent),
      requester,
      tenant: rulebook.config.tenant,
      environment: task?.environment ?? null,
      tool: name,
      action_class: tool?.action ?? 'write',
      resource: briefly(resourceOf(tool, args)),
      data_label: label.level,
      approval_mode: modeOf(verdict),
      matched_rule: rule?.number ?? null,
      rule_name: rule?.name,
      expires_at: isoTime(expiresAt),
      policy_version: rulebook.version,
    },
    channel: task ? task.channel : (settings?.channel ?? null),
    owner: task?.owner,
    requester,
    session: ask && task?.execution.session,
    offer: verdict.offer,
    repeatable: verdict.repeatable || undefined,
    spent: verdict.spending ? allowanceOf(verdict.spending.key) : verdict.grant?.ref,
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
  if (state === 'allowed' && verdict.charge) progress.charged = true;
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

function modeOf({ decision, tool, rule, ask, grant }: Verdict): Snapshot['approval_mode'] {
  if (decision === 'ask' && tool?.name === ASK_TOOL) return 'question';
  if (decision === 'ask') return ask?.quorum === 1 ? 'person' : 'quorum';
  if (decision === 'handoff') return 'handoff';
  if (grant) return 'grant';
  return rule || decision === 'allow' ? 'rule' : 'refused';
}

function nudges({ rule }: Verdict, now: number, expiresAt: number): Partial<Progress> {
  const halfway = Math.floor((expiresAt - now) / 2);
  const remindAfter = rule?.remind_after ?? Math.min(HOUR_MS, halfway);
  return {
    remindAt: remindAfter === 'never' ? undefined : now + remindAfter,
    escalateAt: rule?.escalate_to && now + (rule.escalate_after ?? halfway),
  };
}
