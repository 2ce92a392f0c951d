import { MASK, type Masker, masked, maskerOf } from '../../audience/mask.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import { replaceSecrets, takesSecrets } from '../../policy/secret-arguments.ts';
import type { Call } from '../../rules/calls/call.ts';

/** Gives each piece of a call as it may stand outside a dialog. Nothing is scanned until a message needs it. */
export interface CallSecrets {
  /** Whether its schema marks, or marked, any of its values. */
  hasMarked: boolean;
  argument(name: string): { name: string; value: unknown } | undefined;
  /** Its summary or its plan. */
  account(value: unknown): unknown;
  /** Whatever else may repeat its secrets, such as its result. */
  other<T>(value: T): T | undefined;
}

const nothing = () => undefined;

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
  let scanned: { mask: Masker | undefined } | undefined;
  function masker() {
    scanned ??= { mask: maskerOf([args, document.summary, document.plan], marked) };
    return scanned.mask;
  }
  return {
    hasMarked: marked.length > 0 || wasEdited,
    argument(key) {
      const entry = { [key]: args[key] };
      const [[name, value] = ['']] = Object.entries(masker()?.(entry, args) ?? entry);
      return { name, value };
    },
    account: (value) => (wasEdited ? MASK : (masker()?.(value) ?? value)),
    other: (value) => (masker() ?? masked)(value),
  };
}
