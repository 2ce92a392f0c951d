import { Written } from '../../audience/written.ts';
import { edit, type Objection } from '../../rules/calls/edit.ts';
import { checkExact } from '../../wire/json.ts';
import { LIMITS } from '../../wire/primitives.ts';
import { found, Problem } from '../../wire/problems.ts';
import { commit } from '../commit/commit.ts';
import { cachedCall, factsAbout } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { refuseSecrets } from '../secrets.ts';
import { successorNames } from './supersede.ts';

/** New values by argument. Undefined takes one out, and those not named stay as they are. */
export type Edits = ReadonlyMap<string, unknown>;

/** The new call's ref, or why there is none. An objection quotes arguments' names, so it is the editor's alone. */
export type Edited = { ref: string } | { objection: Written<Objection> };

export async function editCall(
  core: Core,
  ref: string,
  person: string,
  edits: Edits,
  note?: string,
): Promise<Edited> {
  const original = found(await cachedCall(core, ref), 'call');
  const { agent, document } = original;
  const merged = new Map([...Object.entries(document.args), ...edits]);
  const args = Object.fromEntries([...merged].filter(([, value]) => value !== undefined));
  checkExact({ args });
  refuseSecrets(core, args);
  if (Buffer.byteLength(JSON.stringify(args)) > LIMITS.bytes)
    throw new Problem('too_large', 'The edited call would be larger than 1 MiB.');

  const plan = await core.planFor(original, args);
  const names = successorNames(core, agent);
  const { objection } = await commit(core, factsAbout({ agent, ref, edited: args }), (facts) =>
    edit(found(facts.call, 'call'), facts, { ...names, by: person, args, plan, note }),
  );
  return objection
    ? { objection: new Written(objection, { level: 'private', person }, []) }
    : { ref: names.ref };
}
