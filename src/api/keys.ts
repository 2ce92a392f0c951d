import { hashKey } from '../config/secrets.ts';
import { agentOf, digestOfBearer } from '../operations/authenticate.ts';
import type { Core } from '../operations/core/core.ts';
import type { Caller } from '../rules/facts.ts';
import { Problem } from '../wire/problems.ts';
import type { AnyRoute } from './route.ts';

export interface OperatorKeys {
  adminKey?: string | undefined;
  auditKey?: string | undefined;
}

const NOBODY: Caller = { agent: '', key: '' };

/** Checks an Authorization header. Digests are compared, so the time that it takes says nothing of a key. */
export function authFor(
  core: Core,
  { adminKey, auditKey }: OperatorKeys,
  kind: AnyRoute['key'],
): (header?: string) => Caller {
  if (kind === 'none') return () => NOBODY;
  if (kind === undefined) return (header) => agentOf(core, header);

  const accepted = [adminKey, kind === 'audit' ? auditKey : undefined].flatMap((key) =>
    key ? hashKey(key) : [],
  );
  const names = kind === 'audit' ? 'SIGNOFF_AUDIT_KEY or SIGNOFF_ADMIN_KEY' : 'SIGNOFF_ADMIN_KEY';
  return (header) => {
    if (accepted.length === 0)
      throw new Problem('not_found', `This route is off until the server has ${names}.`);
    if (!accepted.includes(digestOfBearer(header)))
      throw new Problem('unauthorized', `This route needs the server’s ${names}.`);
    return NOBODY;
  };
}
