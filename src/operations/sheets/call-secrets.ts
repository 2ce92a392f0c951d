import { MASK, type Masker, masked, maskerOf } from '../../audience/mask.ts';
import { asMuchAsCanBeScanned } from '../../audience/scan-limit.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import { replaceSecrets, takesSecrets } from '../../policy/secret-arguments.ts';
import type { Call } from '../../rules/calls/call.ts';

/** Gives each piece of a call as it may stand outside a dialog. Nothing is scanned until a message needs it. */
export interface CallSecrets {
  /** Whether its schema marks, or marked, any of its values. */
  hasMarked: boolean;
  /** A piece that was too long to scan has no `value`. */
  argument(name: string): { name: string; value: unknown } | undefined;
  /** Its summary or its plan. */
  account(value: unknown): { value: unknown } | undefined;
  /** Whatever else may repeat its secrets, such as its result. */
  other<T>(value: T): T | undefined;
}

const nothing = () => undefined;

const LONGEST_NAME = 200;

export function secretsOf(rulebook: Rulebook, { document, terms }: Call): CallSecrets {
  const tool = rulebook.tools.find(document.tool);
  // Without the schema that it was made against, any of its values might be marked.
  if (!tool || tool.schemaDigest !== terms.tool?.schema)
    return { hasMarked: true, argument: nothing, account: nothing, other: nothing };

  const marked: unknown[] = [];
  const args = replaceSecrets(tool, document.args, (value) => {
    marked.push(value);
    return MASK;
  });
  // After an edit, the agent's account may quote a secret that the call no longer has.
  const wasEdited = terms.replaces !== undefined && takesSecrets(tool);
  let scanned: { mask: Masker | undefined; some: Record<string, unknown>; isWhole: boolean } | undefined;
  function scan() {
    if (scanned) return scanned;
    const { summary = '', plan = '' } = document;
    const { kept, isWhole } = asMuchAsCanBeScanned(args, [summary, plan]);
    scanned = { mask: maskerOf(isWhole ? [args, summary, plan] : kept, marked), some: kept, isWhole };
    return scanned;
  }
  return {
    hasMarked: marked.length > 0 || wasEdited,
    argument(key) {
      const { mask, some } = scan();
      if (!Object.hasOwn(some, key))
        return { name: key.length > LONGEST_NAME ? '…' : masked(key), value: undefined };
      const entry = { [key]: args[key] };
      const [[name, value] = ['']] = Object.entries(mask?.(entry, args) ?? entry);
      return { name, value };
    },
    account(value) {
      if (wasEdited) return { value: MASK };
      // It may quote a secret from what was not scanned.
      const { mask, isWhole } = scan();
      return { value: isWhole ? (mask?.(value) ?? value) : undefined };
    },
    other: (value) => (scan().mask ?? masked)(value),
  };
}
