import { entryName } from '../../config/agent-names.ts';
import type { Tool } from '../../config/catalog.ts';
import type { Rule, Rulebook } from '../../config/rulebook.ts';
import type { Needs } from '../../policy/coding/needs.ts';
import type { Permission } from '../../policy/coding/permissions.ts';
import { NO_NEEDS, needsInWords, needsVariable } from '../../policy/coding/variable.ts';
import { digestOf } from '../../policy/digest.ts';
import { matchesAny } from '../../policy/patterns.ts';
import { valueAt } from '../../policy/pointer.ts';
import type { FieldError } from '../../policy/schema.ts';
import type { CallDocument } from '../../wire/calls.ts';
import { ASK_TOOL, type AskArguments } from '../../wire/questions.ts';
import type { Facts } from '../facts.ts';
import { requesterOf, withRequester } from '../requester.ts';
import { forbiddenBy } from '../tasks/intent.ts';
import { sessionRefOf, type Task } from '../tasks/task.ts';
import { type Cost, fitInGrant, fitInLimit, type Grant, type Likeness } from './allowances.ts';
import { chargeFor } from './budget.ts';
import type { Ask, Terms } from './call.ts';
import { asQuestion, faultsOfQuestion } from './question.ts';
import { applySession, isRepeatable, needsIn, sessionWorkOf } from './session.ts';
import { eligible } from './tally.ts';
import { objectionToRepeat } from './twins.ts';

export interface CallToJudge extends Pick<CallDocument, 'tool' | 'args'> {
  fingerprint: string;
  /** Why no rule or grant may allow it, where the caller knows a reason. */
  mustAsk?: string | undefined;
  /** A coding agent's hook found that it goes to Signoff's MCP gateway. Any server can have the gateway's name. */
  toGateway?: boolean | undefined;
}

export interface Verdict {
  decision: 'allow' | 'ask' | 'deny' | 'handoff';
  /** Config text and Signoff's own words only, so any audience may read it. */
  reason: string;
  tool?: Tool | undefined;
  rule?: Rule | undefined;
  /** The earlier rules that name this tool, and why each did not decide. */
  passed: { rule: Rule; why: 'false' | 'unevaluable' | 'limit' | 'must_ask' }[];
  errors?: FieldError[];
  ask?: Ask;
  grant?: Grant;
  /** What it takes from the limit or grant that allows it. */
  spending?: Cost | undefined;
  /** What it takes from its tool's budget, once a rule, a grant or a person allows it. */
  charge?: Cost | undefined;
  /** It is denied only because of that budget. */
  overBudget?: boolean;
  /** A twin keeps any rule or grant from allowing it. */
  repeats?: boolean;
  /** As in `Terms`. */
  offer?: Permission[] | undefined;
  repeatable?: boolean;
}

export const fingerprintOf = (agent: string, { tool, args }: Pick<CallDocument, 'tool' | 'args'>): string =>
  digestOf({ agent, tool, args });

/** Checks the schema, then the policy, then the tool's budget. */
export function judge(facts: Facts, call: CallToJudge): Verdict {
  const verdict = permit(facts, call);
  const { decision, tool, passed } = verdict;
  if (!tool?.budget || decision === 'deny' || decision === 'handoff') return verdict;
  const { cost, refusal } = chargeFor(facts, tool, call.args);
  return refusal
    ? { decision: 'deny', reason: refusal, tool, passed, overBudget: true }
    : Object.assign(verdict, { charge: cost });
}

function permit(facts: Facts, call: CallToJudge): Verdict {
  const { rulebook, agent } = facts.agentState;
  const tool = rulebook.tools.find(call.tool);
  const refuse = (reason: string, errors = [{ path: '/tool', message: reason }]): Verdict => {
    return { decision: 'deny', reason, tool, passed: [], errors };
  };

  if (!matchesAny(rulebook.agent(agent)?.allowed_tools ?? [], call.tool)) {
    return refuse(`the tool is not in the allowed_tools of ${agent}`);
  }
  if (!tool) return refuse('the tool has no schema');
  const asks = tool.name === ASK_TOOL;
  const errors = tool.check(call.args);
  if (asks && errors.length === 0) errors.push(...faultsOfQuestion(call.args as AskArguments));
  if (errors.length > 0) return refuse('the arguments do not match the tool’s schema', errors);
  const forbidden = facts.task && forbiddenBy(facts.task.intent, call.tool, tool.action);
  if (forbidden) return refuse(forbidden);
  if (asks) return asQuestion(facts, applyRules(facts, tool, call, 'it is a question'));

  const mustAsk = call.mustAsk ?? needsPerson(facts, tool);
  const needs = needsIn(facts, call);
  const work = sessionWorkOf(facts, tool, call, needs);
  const verdict = applyRules(facts, tool, call, mustAsk, needs);
  const objection = !isRepeatable(work, verdict) && objectionToRepeat(facts, tool, call.fingerprint);
  if (objection) {
    const reasons = mustAsk ? `${mustAsk}; ${objection}` : objection;
    return { ...applyRules(facts, tool, call, reasons, needs), repeats: true };
  }
  const granted = mustAsk ? verdict : applyGrants(facts, tool, call, verdict);
  return work ? applySession(facts, work, granted, mustAsk) : granted;
}

/** Names no task, since the stopped one may be private. */
export const STOPPING = 'for now, this agent’s writes outside a task need a person';

function needsPerson({ agentState, task }: Facts, tool: Tool): string | undefined {
  if (tool.action === 'destructive') return 'a destructive call always needs a person';
  if (tool.alwaysAsks) return 'a standing permission always needs a person';
  if (task || tool.action === 'read') return undefined;
  const stopping =
    agentState.cancelling ||
    agentState.holds.some(({ scope }) => scope === 'task' || scope === 'environment');
  return stopping ? STOPPING : undefined;
}

function applyRules(
  { agentState, task, now, usage }: Facts,
  tool: Tool,
  call: CallToJudge,
  mustAsk?: string,
  needs?: Needs,
): Verdict {
  const { rulebook, agent } = agentState;
  const { args } = call;
  const variables = {
    args,
    tool: call.tool,
    agent: entryName(agent),
    task: taskVariable(task),
    now: new Date(now),
    needs: needs ? needsVariable(needs) : NO_NEEDS,
  };
  const passed: Verdict['passed'] = [];
  const remarks = mustAsk ? [mustAsk] : [];
  let allowed = false;

  const verdict = (decision: Verdict['decision'], rule?: Rule, spending?: Cost): Verdict => {
    const parts = needs && decision === 'ask' && !allowed ? needsInWords(needs) : [];
    const given = rule ? [reasonOf(rule)] : allowed || parts.length > 0 ? [] : ['no rule decides this call'];
    const reason = [...given, ...(rule && needs?.asks.length === 0 ? [] : parts), ...remarks].join('; ');
    if (decision === 'allow' || decision === 'deny')
      return { decision, reason, tool, rule, passed, spending };
    return { decision, reason, tool, rule, passed, ask: askUnder(rulebook, agent, rule, task) };
  };

  for (const rule of rulebook.rulesFor(agent, call.tool)) {
    // Once an allow rule has matched, the rest only say whom to ask.
    if (allowed && rule.decision !== 'ask') continue;
    const matches = rule.holds(variables);
    if (matches === undefined) remarks.push(`the condition of rule ${rule.id} could not be evaluated`);
    if (matches === false || (matches === undefined && rule.decision === 'allow')) {
      passed.push({ rule, why: matches === false ? 'false' : 'unevaluable' });
      continue;
    }
    if (rule.decision !== 'allow') return verdict(rule.decision, rule);

    const spending =
      rule.limit &&
      fitInLimit(rule.key, rule.limit, { args, requester: requesterOf(agent, task) }, usage, now);
    if (typeof spending === 'string') {
      remarks.push(`it does not fit in the limit of rule ${rule.id}`);
      passed.push({ rule, why: 'limit' });
    } else if (mustAsk) {
      allowed = true;
      passed.push({ rule, why: 'must_ask' });
    } else return verdict('allow', rule, spending);
  }
  return verdict('ask');
}

function reasonOf({ id, name, reason, decision }: Rule): string {
  if (reason === undefined) return `rule ${id} says ${decision}`;
  return name ? `${reason} (rule ${name})` : reason;
}

/** Who is asked under a rule, or under none. */
export function askUnder(rulebook: Rulebook, agent: string, rule: Rule | undefined, task?: Asker): Ask {
  const requester = requesterOf(agent, task);
  const named = (names: string[]) => withRequester(rulebook, agent, requester, names);
  return {
    approvers: named(rule?.approvers ?? rulebook.agent(agent)?.approvers ?? []),
    quorum: rule?.quorum ?? 1,
    excluded: rule?.exclude_requester ? (requester ?? task?.owner) : undefined,
    escalateTo: rule?.escalate_to && named(rule.escalate_to),
    rule: rule?.key ?? null,
  };
}

/** A task, or the terms of a call. */
type Asker = Pick<Terms, 'owner'> & { requester?: string | null | undefined };

/** A grant stands in for one person's Approve, and only while that person could still give it. */
function applyGrants(
  { agentState, task, now, usage }: Facts,
  tool: Tool,
  call: CallToJudge,
  verdict: Verdict,
): Verdict {
  const { ask } = verdict;
  if (verdict.decision !== 'ask' || ask?.quorum !== 1) return verdict;
  for (const grant of agentState.grants) {
    if (grant.toolDigest !== tool.digest || grant.rule !== ask.rule) continue;
    if (grant.covers === 'session' || grant.task !== sessionRefOf(task)) continue;
    if (grant.match !== grantMatch(grant.covers, tool, call)) continue;
    const spending = fitInGrant(grant, usage, now);
    if (spending && eligible(agentState.rulebook, ask).includes(grant.by)) {
      return {
        ...verdict,
        decision: 'allow',
        reason: `a standing grant from ${grant.by}`,
        ask: undefined,
        grant,
        spending,
      };
    }
  }
  return verdict;
}

/** Undefined when the call names no resource. */
export function grantMatch(covers: Likeness, tool: Tool, call: CallToJudge): string | undefined {
  if (covers === 'arguments') return call.fingerprint;
  const resource = resourceOf(tool, call.args);
  return resource === null ? undefined : digestOf([call.tool, resource]);
}

export const resourceOf = (tool: Tool | undefined, args: unknown): unknown =>
  tool?.resource === undefined ? null : (valueAt(args, tool.resource) ?? null);

const taskVariable = (task: Task | undefined) => ({
  origin: task?.origin ?? 'none',
  id: task?.taskId ?? '',
  owner: task?.owner ?? '',
  requester: task?.requester ?? '',
  channel: task?.channel ?? '',
  environment: task?.environment ?? '',
  trigger: task?.trigger ?? '',
  host: task?.execution.session?.host ?? '',
});
