import { APPROVERS, narrowest } from '../../audience/label.ts';
import { MASK, masked } from '../../audience/mask.ts';
import { Written } from '../../audience/written.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import type { Permission } from '../../policy/coding/permissions.ts';
import { toolInWords } from '../../policy/patterns.ts';
import type { Grant, Likeness } from '../../rules/calls/allowances.ts';
import type { Call } from '../../rules/calls/call.ts';
import { grantable } from '../../rules/calls/grant.ts';
import { resourceOf } from '../../rules/calls/judge.ts';
import { keepersOf } from '../../rules/rights.ts';
import type { Session } from '../../rules/tasks/task.ts';
import { unexpiredGrants } from '../../store/grants.ts';
import { readUsage } from '../../store/spendings.ts';
import { found } from '../../wire/problems.ts';
import { cachedCall } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { outlineOfCall } from './call.ts';
import { secretsOf } from './call-secrets.ts';

/** What a grant is about, taken from the call in whose review it is given. */
interface Scope {
  agent: string;
  /** The tool's entry in the config, in words. */
  toolName: string;
  /** Unset once that call is past the ledger's retention. */
  target?: Written<{ tool: string; resource: unknown }>;
  /** The ref of the coding session that it is bound to, and where that runs. */
  task: string | null;
  session?: Written<Session> | undefined;
}

export interface Offer extends Scope {
  /** Empty when this person can give no grant. */
  covers: Likeness[];
}

export interface GrantSheet
  extends Scope,
    Pick<Grant, 'ref' | 'call' | 'covers' | 'by' | 'uses' | 'expiresAt'> {
  /** Null for a session's grant, which has a permission instead. */
  usesLeft: number | null;
  kind: Permission['kind'] | undefined;
  permission: Written<Permission> | undefined;
}

function scopeOf(rulebook: Rulebook, call: Call): Scope & { keepers: readonly string[]; insiders: string[] } {
  const { agent, toolName, insiders, home, tool } = outlineOfCall(rulebook, call);
  const target = { tool: call.document.tool, resource: call.terms.snapshot.resource };
  const withoutSecrets = () => {
    const secrets = secretsOf(rulebook, call);
    const args = Object.keys(call.document.args).flatMap((name) => secrets.argument(name) ?? []);
    const resource = resourceOf(tool, Object.fromEntries(args.map(({ name, value }) => [name, value])));
    return { tool: masked(target.tool), resource: resource ?? MASK };
  };
  const { session } = call.terms;
  const label = narrowest(home.label, APPROVERS);
  return {
    agent,
    toolName,
    insiders,
    task: session ? call.task : null,
    session: session && new Written(session, label, insiders),
    keepers: label.level === 'private' ? [label.person] : home.keepers,
    target: new Written(target, label, insiders, withoutSecrets),
  };
}

function scopeWithoutCall(
  rulebook: Rulebook,
  { agent, task, covers, toolDigest }: Grant,
): ReturnType<typeof scopeOf> {
  const tool = rulebook.tools.all().find(({ digest }) => digest === toolDigest);
  return {
    agent,
    task,
    insiders: [],
    toolName: tool ? toolInWords(tool.name) : 'a tool that has changed',
    // Only its call could say that a session's grant is not private.
    keepers: covers === 'session' ? [] : keepersOf(rulebook, { agents: [agent] }),
  };
}

export async function offerTo(core: Core, person: string, ref: string): Promise<Offer> {
  const call = found(await cachedCall(core, ref), 'call');
  const { rulebook } = core;
  return { ...scopeOf(rulebook, call), covers: grantable(rulebook, call, person) };
}

/** The unexpired grants that this person gave, or whose agent they may stop unless they are private. Oldest first. */
export async function grantsKnownTo(core: Core, person: string): Promise<GrantSheet[]> {
  const { db } = core.store;
  const grants = await unexpiredGrants(db);
  const usage = await readUsage(
    db,
    grants.map(({ ref }) => ref),
    core.store.now(),
  );
  const sheets = grants.map(async (grant) => {
    const { ref, covers, by, uses, expiresAt } = grant;
    const call = await cachedCall(core, grant.call);
    const { keepers, insiders, ...scope } = call
      ? scopeOf(core.rulebook, call)
      : scopeWithoutCall(core.rulebook, grant);
    if (by !== person && !keepers.includes(person)) return [];
    const usesLeft = uses === null ? null : uses - (usage.get(ref)?.calls ?? 0);
    const permission = grant.permission ? new Written(grant.permission, APPROVERS, insiders) : undefined;
    const { task, call: from } = grant;
    return [
      {
        ...scope,
        ref,
        task,
        call: from,
        covers,
        by,
        uses,
        expiresAt,
        usesLeft,
        permission,
        kind: grant.permission?.kind,
      },
    ];
  });
  return (await Promise.all(sheets)).flat();
}
