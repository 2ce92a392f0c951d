import { isDeepStrictEqual } from 'node:util';
import { boundDigest } from '../calls/bound-digest.ts';
import { type Call, hasText } from '../calls/call.ts';
import type { StoredEvent } from './seal.ts';

/** A call's first event, with how often its task had been revised or moved by then. */
export interface Origin {
  event: StoredEvent;
  task: { intentVersion?: number; binding?: number } | undefined;
}

export const isFirstOfCall = (event: StoredEvent): event is StoredEvent & { call: string } =>
  typeof event.call === 'string' && event.data?.digest !== undefined && event.data.mode !== undefined;

/** Reads the ledger in order, and remembers only the tasks that were revised or moved. */
export class Origins {
  readonly #tasks = new Map<string | null | undefined, Origin['task']>();

  /** Of the calls that begin among these events, by ref. */
  among(events: StoredEvent[]): Map<string, Origin> {
    const origins = new Map<string, Origin>();
    for (const event of events) {
      const { type, data } = event;
      const task = this.#tasks.get(event.task);
      if (type === 'task.revised')
        this.#tasks.set(event.task, { ...task, intentVersion: Number(data?.version) });
      if (type === 'task.moved') this.#tasks.set(event.task, { ...task, binding: Number(data?.binding) });
      if (isFirstOfCall(event)) origins.set(event.call, { event, task });
    }
    return origins;
  }
}

/** Whether the stored call is still the one that the ledger recorded, as far as its text is kept. */
export const matchesOrigin = (call: Call, origin: Origin): boolean =>
  hasRecordedTerms(call, origin.event) && (hasText(call) ? hasRecordedText(call, origin) : isBlank(call));

const isBlank = ({ document }: Call): boolean =>
  Object.keys(document.args).length === 0 && document.plan === undefined;

function hasRecordedTerms({ agent, task, terms }: Call, event: StoredEvent): boolean {
  const { digest, tool, entry, mode, rule, rule_name, policy, omitted } = event.data ?? {};
  const { approval_mode, matched_rule, policy_version } = terms.snapshot;
  if (terms.snapshot.rule_name !== rule_name) return false;
  if (entry !== undefined && tool !== terms.snapshot.tool) return false;
  return isDeepStrictEqual(
    [agent, task, terms.digest, terms.tool?.name, approval_mode, matched_rule, policy_version, terms.omitted],
    [event.agent, event.task, digest, entry ?? tool, mode, rule, policy, omitted],
  );
}

function hasRecordedText({ agent, task, document, terms }: Call, origin: Origin): boolean {
  const ofTask = task !== null && {
    task,
    intentVersion: 1,
    binding: terms.snapshot.environment === null ? undefined : 1,
    ...origin.task,
  };
  return boundDigest(agent, document, { toolDefinition: terms.tool?.digest, ...ofTask }) === terms.digest;
}
