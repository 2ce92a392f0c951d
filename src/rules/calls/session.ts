import type { Tool } from '../../config/catalog.ts';
import type { Rule, Rulebook } from '../../config/rulebook.ts';
import { servedTools } from '../../config/served-tools.ts';
import { type Needs, needsOf } from '../../policy/coding/needs.ts';
import { covers, type Permission } from '../../policy/coding/permissions.ts';
import type { CallDocument } from '../../wire/calls.ts';
import type { Facts } from '../facts.ts';
import type { Grant } from './allowances.ts';
import type { Ask } from './call.ts';
import type { CallToJudge, Verdict } from './judge.ts';
import { eligible } from './tally.ts';

/** What a call is to the coding session that makes it. */
interface SessionWork {
  /** What grants would have to cover. Empty if it only looks, or if no grant can cover it. */
  permissions: Permission[];
  /** See `Terms.repeatable`. */
  repeatable: boolean;
  /** The coding agent is about to call Signoff's own MCP gateway, which judges the call and keeps its outcome. */
  toGateway?: boolean;
}

/** How the hook names the tools of an MCP server called `signoff`. */
const GATEWAY = 'mcp.signoff.';
export const LEFT_TO_GATEWAY = 'Signoff’s gateway judges this call itself';
/** A card spells every permission out in full. */
const MOST_OFFERED = { permissions: 5, length: 250 };

/** Undefined but for a shell or file call. Outside a session, its `cwd` stands for the session's folder. */
export function needsIn(
  { agentState, task }: Facts,
  call: Pick<CallDocument, 'tool' | 'args'>,
): Needs | undefined {
  const folder = task?.execution.session?.folder ?? call.args.cwd;
  return typeof folder === 'string' ? needsOf(call, folder, agentState.rulebook.config.programs) : undefined;
}

/** Undefined outside a session, and for a call that is like any other agent's. */
export function sessionWorkOf(
  { agentState, task }: Facts,
  tool: Tool,
  call: CallToJudge,
  needs: Needs | undefined,
): SessionWork | undefined {
  const session = task?.execution.session;
  if (!session || tool.runBy !== 'agent' || tool.action === 'destructive') return undefined;
  const isNamedSo = call.tool.startsWith(GATEWAY);
  if (call.toGateway && isNamedSo && servedTools(agentState.rulebook).has(call.tool.slice(GATEWAY.length)))
    return { permissions: [], repeatable: true, toGateway: true };
  if (!needs || needs.asks.length > 0 || needs.opensInput) return undefined;
  const { permissions } = needs;
  return { permissions, repeatable: permissions.every(({ kind }) => kind !== 'write') };
}

/** What an operator has singled out, such as a script that deploys, is no everyday work. */
export const isRepeatable = (work: SessionWork | undefined, { rule }: Verdict): boolean =>
  work?.repeatable === true && (rule?.decision === 'allow' || asksInGeneral(rule));

/** A coding session's call may need nobody after all. If it does, its card may offer a grant. */
export function applySession(facts: Facts, work: SessionWork, byPolicy: Verdict, mustAsk?: string): Verdict {
  const verdict = { ...byPolicy, repeatable: isRepeatable(work, byPolicy) };
  const { decision, ask, rule } = verdict;
  if (decision !== 'ask' || ask?.quorum !== 1) return verdict;
  const allowed = (reason: string, grant?: Grant): Verdict => ({
    ...verdict,
    decision: 'allow',
    reason,
    ask: undefined,
    grant,
  });
  if (work.toGateway && !mustAsk && asksInGeneral(rule)) return allowed(LEFT_TO_GATEWAY);

  const grants = sessionGrantsFor(facts, ask, rule);
  const used = work.permissions.map((permission) => grantOf(grants, permission));
  const [grant] = used;
  if (grant && !mustAsk && used.every(Boolean))
    return allowed(`${grant.by} allowed it for this session`, grant);
  return { ...verdict, offer: offerOf(work.permissions, grants) };
}

/** A rule with a condition singles some calls out. One without says only that a tool asks, and whom. */
const asksInGeneral = (rule: Rule | undefined): boolean => rule?.when === undefined;

/** The session's grants that can stand in for this Approve. A rule that singles the call out takes only its own. */
export function sessionGrantsFor({ agentState, task }: Facts, ask: Ask, rule: Rule | undefined): Grant[] {
  const own = agentState.grants.filter((grant) => grant.permission && grant.task === task?.ref);
  if (own.length === 0 || ask.quorum !== 1) return [];
  const people = eligible(agentState.rulebook, ask);
  return own.filter((grant) => people.includes(grant.by) && (asksInGeneral(rule) || grant.rule === ask.rule));
}

export const grantOf = (grants: Grant[], needed: Permission): Grant | undefined =>
  grants.find(({ permission }) => permission && covers(permission, needed));

/** What Allow for this session would give: all that the call needs and the session lacks, or nothing. */
function offerOf(needed: Permission[], grants: Grant[]): Permission[] | undefined {
  const lacking = needed.filter((permission) => !grantOf(grants, permission));
  const fits =
    lacking.length <= MOST_OFFERED.permissions &&
    lacking.every((permission) => JSON.stringify(permission).length <= MOST_OFFERED.length);
  return lacking.length > 0 && fits ? lacking : undefined;
}

export const ruleOf = (rulebook: Rulebook, agent: string, tool: string, ask: Ask): Rule | undefined =>
  rulebook.rulesFor(agent, tool).find(({ key }) => key === ask.rule);
