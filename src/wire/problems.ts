/** Every error code and its HTTP status. A refused claim's code may also be the call's state. */
export const PROBLEMS = {
  invalid_json: 400,
  invalid_request: 400,
  too_deep: 400,
  contains_secret: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  too_large: 413,
  unsupported_media_type: 415,
  too_many_pending: 429,
  rate_limited: 429,
  internal: 500,
  plan_unavailable: 502,
  unavailable: 503,

  call_id_reused: 409,
  task_id_reused: 409,
  claimed: 409,
  paused: 409,
  revoked: 409,
  stale_lease: 409,
  leased: 409,
  in_flight: 409,
  wrong_environment: 409,
  intent_widened: 409,
  run_by_signoff: 409,
  conflict: 409,

  pending: 409,
  allowed: 409,
  denied: 409,
  expired: 409,
  cancelled: 409,
  superseded: 409,
  handed_off: 409,
  running: 409,
  completed: 409,
  verified: 409,
  failed: 409,
  unknown: 409,

  planned: 409,
  ready: 409,
  verifying: 409,
  succeeded: 409,
  reconciliation_required: 409,
} as const;

export type ProblemCode = keyof typeof PROBLEMS;

/** RFC 9457. */
export interface ProblemDocument {
  type: 'about:blank';
  title: string;
  status: number;
  code: ProblemCode;
  detail: string;
}

/** A refusal. Its message is a sentence for whoever asked, and holds nothing that anyone else wrote. */
export class Problem extends Error {
  constructor(
    readonly code: ProblemCode,
    detail: string,
  ) {
    super(detail);
  }
}

/** What a refusal with this status says beside its body. */
export function headersFor(status: number): Record<string, string> {
  if (status === 401) return { 'www-authenticate': 'Bearer' };
  return status === 429 || status === 503 ? { 'retry-after': '1' } : {};
}

export function found<T>(item: T | undefined, what: string): T {
  if (item === undefined) throw new Problem('not_found', `There is no such ${what}.`);
  return item;
}
