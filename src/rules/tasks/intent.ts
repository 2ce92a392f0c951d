import { type Label, narrowest } from '../../audience/label.ts';
import { digestOf } from '../../policy/digest.ts';
import { matchesAny } from '../../policy/patterns.ts';
import { Problem } from '../../wire/problems.ts';
import { ASK_TOOL } from '../../wire/questions.ts';
import type { IntentDocument } from '../../wire/tasks.ts';
import { surroundingsOf } from './history.ts';
import { refuseIfStopped } from './lease.ts';
import type { Intent } from './task.ts';
import { cutOffCalls, including, move, type TaskFacts } from './transition.ts';

export type Revision = Partial<Omit<IntentDocument, 'version'>>;

/** Why the task may not use this tool, if it may not. */
export function forbiddenBy(intent: Intent, tool: string, action: string): string | undefined {
  const { forbidden_tools = [], allowed_tools, sources } = intent;
  if (matchesAny(forbidden_tools, tool)) return 'the task forbids this tool';
  if (allowed_tools && !matchesAny(allowed_tools, tool)) return 'what started the task may not use this tool';
  if (action === 'read' && tool !== ASK_TOOL && sources && !isAmong(sources, tool))
    return 'the tool is not among the task’s sources';
  return undefined;
}

const isAmong = (sources: string[], tool: string): boolean =>
  matchesAny(sources, tool) || sources.some((source) => tool.startsWith(`${source}.`));

/** A new intent version voids the task's unclaimed approvals, and rewrites no history. */
export function revise(facts: TaskFacts, actor: string, revision: Revision, label: Label): TaskFacts {
  const { task } = facts;
  refuseIfStopped(task);
  const revised = { ...task.intent, ...revision };
  if (digestOf(revised) === digestOf(task.intent)) return facts;

  const intent = { ...revised, version: task.intent.version + 1, label: narrowest(task.intent.label, label) };
  const data = { version: intent.version, intent: digestOf(intent) };
  const kept = including(facts, { intents: [{ task: task.ref, intent: task.intent }] });
  return voidApprovals(
    move(kept, { actor, event: 'revised', data, task: { intent } }),
    actor,
    'The task’s intent changed',
  );
}

/** Binds the task to another environment. Nothing that was approved for the old one carries over. */
export function rebind(facts: TaskFacts, actor: string, environment: string): TaskFacts {
  const { task } = facts;
  refuseIfStopped(task);
  if (task.origin === 'session') throw new Problem('conflict', 'A coding session cannot be moved.');
  const binding = (task.execution.binding ?? 0) + 1;
  const moved = move(facts, {
    actor,
    event: 'moved',
    data: { binding, ...surroundingsOf(facts.agentState, { ...task, environment }) },
    task: { environment },
    execution: { binding },
  });
  return voidApprovals(moved, actor, 'The task moved to another environment');
}

const voidApprovals = (facts: TaskFacts, actor: string, because: string): TaskFacts =>
  cutOffCalls(facts, { kind: 'supersede', by: actor, because });

/** An agent may only make its own task stricter. Nobody can tell whether new words are, so they count as wider. */
export function refuseIfWider(intent: Intent, revision: Revision): void {
  const { sources, forbidden_tools, ...words } = revision;
  const { sources: allowed, forbidden_tools: forbidden = [] } = intent;
  const widened = Object.entries(words)
    .filter(([key, value]) => digestOf(value) !== digestOf(intent[key as keyof typeof words]))
    .map(([key]) => key);
  if (sources && allowed && !sources.every((source) => isAmong(allowed, source))) widened.push('sources');
  if (forbidden_tools && !forbidden.every((tool) => matchesAny(forbidden_tools, tool)))
    widened.push('forbidden_tools');
  if (widened.length > 0)
    throw new Problem('intent_widened', `Only a person can change ${widened.join(', ')} in that way.`);
}
