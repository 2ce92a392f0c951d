import { hash } from 'node:crypto';
import type { Label } from '../../audience/label.ts';
import type { PlatformName } from '../../config/schema/people.ts';
import type { Permission } from '../../policy/coding/permissions.ts';
import type { FieldError } from '../../policy/schema.ts';
import type { CallDocument, CallState, Note, Result, Snapshot } from '../../wire/calls.ts';
import type { Session } from '../tasks/task.ts';

/** A call without what its agent sent, which may be a mebibyte. Lists and controls need no more. */
export interface CallHead {
  /** Server-made, and safe to show anywhere. */
  ref: string;
  agent: string;
  /** The ref of its task. */
  task: string | null;
  state: CallState;
  version: number;
  /** Its agent's epoch when it was made, which a cutoff goes by. */
  createdEpoch: number;
  createdAt: number;
  changedAt: number;
  terms: Terms;
  progress: Progress;
}

export interface Call extends CallHead {
  document: CallDocument;
}

export const isWhole = (call: CallHead): call is Call => 'document' in call;

/** Fixed when the call is submitted. */
export interface Terms {
  /** A hash of agent, tool definition, arguments, plan, task, intent version and environment binding. */
  digest: string;
  /** A hash of agent, tool and arguments: equal for the same call under another id. */
  fingerprint: string;
  /** The tool's entry in the config. Unset when it has none. */
  tool?: { name: string; digest: string; schema: string; credential?: string | undefined } | undefined;
  /** `gateway` is Signoff too, but only while an MCP client waits. */
  runBy: 'agent' | 'signoff' | 'gateway';
  reason: string;
  errors?: FieldError[] | undefined;
  allowedTools: string[];
  expiresAt: number;
  snapshot: Snapshot;
  /** The channel that it belongs to, its task's owner, and its `requesterOf`. */
  channel: string | null;
  owner?: string | undefined;
  requester?: string | undefined;
  /** Its coding session, if it has a card to say so on. */
  session?: Session | undefined;
  /** What Allow for this session would give. */
  offer?: Permission[] | undefined;
  /** It is a session's everyday work, such as an edit or a test run. Nobody need look into it if no result comes, and it has no twins. */
  repeatable?: boolean | undefined;
  /** The key of the limit or grant that allowed it. */
  spent?: string | undefined;
  /** The keys of the limits that had no room for it. */
  overLimits?: string[] | undefined;
  /** Its plan came from the tool's dry run, not from the agent. */
  dryRun?: boolean | undefined;
  /** The agent already had many cards open. */
  crowded?: boolean | undefined;
  /** What was written in the call is gone, past the retention period. */
  erased?: boolean | undefined;
  /** What was written in it was never stored. This is the digest of its summary and plan. */
  omitted?: string | undefined;
  replaces?: { ref: string; by: string; why: string } | undefined;
}

/** What changes after the call is submitted. */
export interface Progress {
  label: Label;
  /** Who is asked, by the latest config. Unset if nobody ever was. */
  ask?: Ask | undefined;
  votes: Vote[];
  remindAt?: number | undefined;
  escalateAt?: number | undefined;
  /** The further messages that were sent about it, which must stay true as well. */
  sent?: ('reminder' | 'escalation' | 'alert')[] | undefined;
  undelivered?: string[] | undefined;
  /** The lease of its latest submission. */
  lease?: string | undefined;
  claim?: { id: string; endsAt: number } | undefined;
  /** It has taken from its tool's budget. */
  charged?: boolean | undefined;
  /** How many times Signoff has set out to send it again. */
  retries?: number | undefined;
  /** It was cancelled while it ran, so its claim may not be repeated. */
  stopped?: boolean | undefined;
  /** Signoff has yet to finish reading the outcome back, or trying again. */
  checking?: boolean | undefined;
  result?: Result | undefined;
  /** An agent may have learned something private between the call and its result. */
  resultLabel?: Label | undefined;
  /** Oldest first. */
  notes?: Note[] | undefined;
  /** Why it is in this state, in Signoff's own words. */
  because?: string | undefined;
  supersededBy?: string | undefined;
  /** What has become of the same write under another id while this call waited. */
  twin?: 'unknown' | 'happened' | 'failed' | undefined;
}

export interface Ask {
  /** Names of people and groups. */
  approvers: string[];
  quorum: number;
  excluded?: string | undefined;
  escalateTo?: string[] | undefined;
  /** The key of the rule that asks. */
  rule: string | null;
}

export interface Vote {
  person: string;
  vote: 'approve' | 'deny';
  platform: PlatformName;
  at: number;
}

/** False if its text was erased or never stored, which leaves its `args` empty. */
export const hasText = ({ terms }: CallHead): boolean => !terms.erased && terms.omitted === undefined;

/** The server-made name of an agent's call, which nobody without the key can work out. */
export const callRef = (namingKey: string, agent: string, callId: string): string =>
  hash('sha256', `${namingKey}\0${agent}\0${callId}`).slice(0, 32);

/** What is wanted of a person: permission to run it, that they do it themselves, or an answer. */
export type CallKind = 'approval' | 'handoff' | 'question';

export const kindOf = ({ terms: { snapshot } }: Pick<CallHead, 'terms'>): CallKind =>
  snapshot.approval_mode === 'handoff' || snapshot.approval_mode === 'question'
    ? snapshot.approval_mode
    : 'approval';

/** An agent sees a hand-off as `handed_off` from the start, so that it never takes it for a call that may yet run. */
export const stateForAgent = (call: Pick<CallHead, 'state' | 'terms'>): CallState =>
  call.state === 'pending' && kindOf(call) === 'handoff' ? 'handed_off' : call.state;

export const isUnclaimed = ({ state }: Pick<CallHead, 'state'>): boolean =>
  state === 'pending' || state === 'allowed';

export const isInFlight = ({ state, progress }: CallHead): boolean =>
  state === 'running' || progress.checking === true;

/** It may or may not have had its effect, and a person has yet to settle which. */
export const isInDoubt = ({ state, terms, progress }: CallHead): boolean =>
  (state === 'unknown' && !terms.repeatable) ||
  (state === 'completed' && progress.result?.check?.passed === false);

export const isOpen = (call: CallHead): boolean => isUnclaimed(call) || isInFlight(call) || isInDoubt(call);

export const isWrite = ({ terms }: CallHead): boolean => terms.snapshot.action_class !== 'read';

export const canHaveTwins = (call: CallHead): boolean => isWrite(call) && !call.terms.repeatable;

/** A write that is claimed and has no result, or is in doubt. The same write again could be a second effect. */
export const isUnsettled = (call: CallHead): boolean =>
  canHaveTwins(call) && (call.state === 'running' || isInDoubt(call));

/** Whether a request with `?wait` goes on waiting. */
export const isAwaited = (call: CallHead): boolean =>
  call.state === 'pending' ||
  (call.terms.runBy === 'signoff' && (call.state === 'allowed' || isInFlight(call)));

/** When time alone next changes the call. */
export function deadlineOf({ state, terms, progress }: CallHead): number | null {
  if (state === 'running') return progress.claim?.endsAt ?? null;
  if (state === 'allowed') return terms.expiresAt;
  if (state !== 'pending') return null;
  return Math.min(
    terms.expiresAt,
    progress.remindAt ?? terms.expiresAt,
    progress.escalateAt ?? terms.expiresAt,
  );
}
