import { z } from 'zod';
import { id, jsonObject, time } from './primitives.ts';
import { sessionDocument } from './sessions.ts';

export const CALL_STATES = [
  'pending',
  'allowed',
  'denied',
  'expired',
  'cancelled',
  'superseded',
  'handed_off',
  'running',
  'completed',
  'verified',
  'failed',
  'unknown',
] as const;
export type CallState = (typeof CALL_STATES)[number];

const callDocument = z.strictObject({
  call_id: id.describe('Chosen by the agent, and unique among its calls'),
  dot_id: id.optional().describe('The agent’s name, which must match its key'),
  tool: id,
  args: jsonObject,
  task_id: id.optional(),
  summary: z.string().optional().describe('Why the agent wants this, for the approver'),
  plan: z.unknown().optional().describe('What would change, as text or JSON'),
});
export type CallDocument = z.infer<typeof callDocument>;

export const submitRequest = callDocument.extend({
  lease: id.optional().describe('The task’s lease, required with task_id'),
  session: sessionDocument
    .optional()
    .describe('In place of task_id and lease: the coding session, which is a task'),
  to_gateway: z
    .boolean()
    .optional()
    .describe('With session: the MCP server called signoff is known to be this server’s own gateway'),
  claim_id: id.optional().describe('Claims the call in the same step if it is allowed'),
});
export type SubmitRequest = z.infer<typeof submitRequest>;

export const claimRequest = z.strictObject({ claim_id: id.describe('Random for each attempt to run') });

const outcome = z.enum(['succeeded', 'failed', 'unknown']);
export type Outcome = z.infer<typeof outcome>;

export const resultRequest = claimRequest.extend({ outcome, evidence: z.unknown().optional() });
export type ResultRequest = z.infer<typeof resultRequest>;

export const decisionDocument = z.strictObject({
  call_id: id,
  decision: z.enum(['allow', 'ask', 'deny']),
  reason: z.string(),
  allowed_tools: z.array(z.string()),
  expires_at: time,
});
export type DecisionDocument = z.infer<typeof decisionDocument>;

const snapshot = z.strictObject({
  principal: z.string(),
  /** The person whose key made the call, or who started its task from chat. */
  requester: z.string().optional(),
  tenant: z.string(),
  environment: z.string().nullable(),
  tool: z.string(),
  action_class: z.enum(['read', 'write', 'destructive']),
  resource: z.unknown(),
  data_label: z.enum(['public', 'workspace', 'channel', 'approvers', 'private']),
  approval_mode: z.enum(['rule', 'grant', 'person', 'quorum', 'handoff', 'question', 'refused']),
  matched_rule: z.int().nullable().describe('The rule’s place in the config, from 1'),
  rule_name: z.string().optional().describe('That rule’s name, if it has one'),
  expires_at: time,
  policy_version: z.int(),
});
export type Snapshot = z.infer<typeof snapshot>;

const result = z.strictObject({
  outcome,
  evidence: z.unknown().optional(),
  check: z
    .strictObject({ passed: z.boolean(), by: z.string(), evidence: z.unknown().optional() })
    .optional()
    .describe('What a read-back or a person found'),
});
export type Result = z.infer<typeof result>;

const note = z.strictObject({
  person: z.string().optional().describe('Unset where it is not known, as when a denial is repeated'),
  decision: z.enum(['approve', 'deny', 'edit']).describe('What they did as they wrote it'),
  text: z.string(),
  earlier: z.boolean().optional().describe('It was written on a call whose place this one took'),
});
export type Note = z.infer<typeof note>;

export const reply = z.strictObject({ from: z.string(), text: z.string(), at: time });
/** Something that a person told a task. It permits nothing. */
export type Reply = z.infer<typeof reply>;

export const callRecord = z.strictObject({
  ref: z.string().describe('The server-made name of the call in the ledger'),
  call: callDocument,
  omitted: z
    .boolean()
    .optional()
    .describe('It was denied and large, so call lacks its args, summary and plan'),
  decision: decisionDocument,
  state: z.enum(CALL_STATES),
  state_reason: z.string().optional().describe('Why the call is in this state, where that is not plain'),
  waiting: z.boolean().optional().describe('It is handed off, and nobody has yet said whether they did it'),
  run_by: z.enum(['agent', 'signoff']),
  digest: z.string(),
  idempotency_key: z.string(),
  snapshot,
  votes: z.array(z.strictObject({ person: z.string(), vote: z.enum(['approve', 'deny']), at: time })),
  errors: z.array(z.strictObject({ path: z.string(), message: z.string() })).optional(),
  note: z
    .string()
    .optional()
    .describe('For the model: the denier’s note on a denial, and otherwise all the notes'),
  notes: z.array(note).optional().describe('Each note with its author, oldest first'),
  superseded_by: id.optional().describe('The call_id that takes this call’s place'),
  undelivered: z.array(z.string()).optional().describe('Where the card could not be sent, and why'),
  result: result.optional(),
  messages: z
    .array(reply)
    .optional()
    .describe('For a coding session: what people have told it since its last call'),
});
export type CallRecord = z.infer<typeof callRecord>;
