import { Problem } from '../wire/problems.ts';
import type { Core } from './core/core.ts';

export function refuseSecrets(core: Core, written: unknown): void {
  if (!core.secrets.foundIn(JSON.stringify(written))) return;
  throw new Problem(
    'contains_secret',
    'The request holds one of Signoff’s configured secrets. Nothing was stored.',
  );
}

/** For what must be taken whatever it holds, such as a result. */
export function scrubbed<T>(core: Core, value: T): T {
  if (value === undefined || !core.secrets.foundIn(JSON.stringify(value))) return value;
  const scrub = (part: unknown): unknown => {
    if (typeof part === 'string') return core.secrets.scrub(part);
    if (typeof part === 'number') return core.secrets.foundIn(String(part)) ? scrub(String(part)) : part;
    if (Array.isArray(part)) return part.map(scrub);
    if (typeof part !== 'object' || part === null) return part;
    return Object.fromEntries(Object.entries(part).map(([key, inner]) => [scrub(key), scrub(inner)]));
  };
  return scrub(value) as T;
}
