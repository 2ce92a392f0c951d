import { digestOf } from '../../policy/digest.ts';
import type { CallDocument } from '../../wire/calls.ts';

/** What a call's digest covers beside the call itself. */
interface Circumstances {
  toolDefinition: string | undefined;
  task?: string | undefined;
  intentVersion?: number | undefined;
  binding?: number | undefined;
}

/** What an approval is bound to. The ledger holds these for good, so the recipe may never change. */
export const boundDigest = (
  agent: string,
  { tool, args, plan }: CallDocument,
  { toolDefinition, task, intentVersion, binding }: Circumstances,
): string =>
  digestOf({
    agent,
    tool,
    tool_definition: toolDefinition ?? null,
    args,
    plan: plan ?? null,
    task: task ?? null,
    intent_version: intentVersion ?? null,
    binding: binding ?? null,
  });
