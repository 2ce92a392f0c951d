import type { Home } from '../../audience/audience.ts';
import { APPROVERS, narrowest } from '../../audience/label.ts';
import { masked } from '../../audience/mask.ts';
import { Written } from '../../audience/written.ts';
import { userOf } from '../../config/agent-names.ts';
import type { Tool } from '../../config/catalog.ts';
import { firstStep } from '../../config/checks/tools.ts';
import type { Directory } from '../../config/directory.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import type { Permission } from '../../policy/coding/permissions.ts';
import { toolInWords } from '../../policy/patterns.ts';
import {
  type Ask,
  type Call,
  type CallHead,
  type CallKind,
  isInDoubt,
  isInFlight,
  kindOf,
  type Progress,
  type Terms,
  type Vote,
} from '../../rules/calls/call.ts';
import { insidersOfCall, recordersOf } from '../../rules/calls/result.ts';
import { approvals, eligible } from '../../rules/calls/tally.ts';
import { ADMIN_KEY } from '../../rules/changes.ts';
import { insidersOf, keepersOf } from '../../rules/rights.ts';
import type { Session } from '../../rules/tasks/task.ts';
import type { CallState, Note, Result, Snapshot } from '../../wire/calls.ts';
import { cachedCall, refreshCall } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { type BudgetSheet, budgetOfCall } from './budget.ts';
import { holdOfCall } from './call-hold.ts';
import { type CallSecrets, secretsOf } from './call-secrets.ts';

/** One thing that the agent wrote. An argument's name is as much its writing as the value. */
export interface Part {
  kind: 'tool' | 'resource' | 'argument' | 'summary' | 'plan';
  name: string;
  /** Undefined outside a dialog, if it is too long to scan for secrets. */
  value: unknown;
}

/** A call as chat lists it. All but `exactTool` is safe for anyone who may know of the call. */
export interface CallOutline extends Pick<Call, 'ref' | 'agent' | 'task' | 'createdAt' | 'changedAt'> {
  /** Whose own agent made it, with their ids for a mention. */
  user: { name: string; user: ReturnType<Directory['idsOf']> } | undefined;
  /** The tool's entry in the config, in words. */
  toolName: string;
  /** The name that the agent chose, where that entry is a pattern. */
  exactTool: Written | undefined;
  /** Its definition, while that is still the one that the call was made against. */
  tool: Tool | undefined;
  action: Snapshot['action_class'];
  kind: CallKind;
  state: CallState;
  reason: string;
  because: string | undefined;
  expiresAt: number;
  ask: Ask | undefined;
  votes: Vote[];
  approvals: number;
  /** Who may answer, and who may read it privately. */
  eligible: string[];
  insiders: string[];
  owners: string[];
  home: Home;
  inFlight: boolean;
  inDoubt: boolean;
  checkFailed: boolean;
  /** Who may record its outcome. */
  recorders: string[];
  runBy: Terms['runBy'];
  credential: string | undefined;
  dryRun: boolean;
  crowded: boolean;
  replaces: Terms['replaces'];
  twin: Progress['twin'];
  undelivered: string[];
  sent: NonNullable<Progress['sent']>;
}

export type NoteSheet = Omit<Note, 'text'> & { text: Written };

/** The same with whatever was written, each piece labelled. */
export interface CallSheet extends CallOutline {
  /** Together, the whole call. */
  parts(): Written<Part>[];
  /** The parts of the call that it replaces. */
  earlierParts?: Written<Part>[];
  /** What keeps it from being claimed, in Signoff's own words. */
  hold?: string | undefined;
  /** While it waits for an answer. */
  budget?: BudgetSheet | undefined;
  session: Written<Session> | undefined;
  /** What Allow for this session would give, while one person's Approve is enough. */
  offer: Written<Permission[]> | undefined;
  notes: NoteSheet[];
  result: Written<Result> | undefined;
}

export function outlineOfCall(rulebook: Rulebook, call: CallHead): CallOutline {
  const { ref, agent, task, state, createdAt, changedAt, terms, progress } = call;
  const { label, ask, votes, result } = progress;
  const name = terms.snapshot.tool;
  const today = rulebook.tools.find(name);
  const tool = today?.digest === terms.tool?.digest ? today : undefined;
  const insiders = [...insidersOfCall(rulebook, call), ADMIN_KEY];
  const keepers = [...keepersOf(rulebook, { agents: [agent], owner: terms.owner }), ...insiders];
  const user = userOf(agent);
  return {
    user: user === undefined ? undefined : { name: user, user: rulebook.directory.idsOf(user) },
    toolName: terms.tool ? toolInWords(terms.tool.name) : 'an unknown tool',
    exactTool:
      name === terms.tool?.name
        ? undefined
        : new Written(name, tool && shows(tool, 'tool') ? label : narrowest(label, APPROVERS), insiders),
    kind: kindOf(call),
    action: terms.snapshot.action_class,
    reason: terms.reason,
    because: progress.because,
    expiresAt: terms.expiresAt,
    approvals: ask ? approvals(rulebook.lastKnown, ask, votes) : 0,
    eligible: ask ? eligible(rulebook, ask) : [],
    owners: label.level === 'private' ? [label.person] : insidersOf(rulebook, agent, terms.owner, []),
    // Its owner shares a private call with the approvers, and never with the channel that its task began in.
    home: { label, channel: terms.snapshot.data_label === 'private' ? null : terms.channel, keepers },
    inFlight: isInFlight(call),
    inDoubt: isInDoubt(call),
    checkFailed: result?.check?.passed === false,
    recorders: recordersOf(rulebook, call),
    runBy: terms.runBy,
    credential: terms.tool?.credential,
    dryRun: terms.dryRun === true,
    crowded: terms.crowded === true,
    replaces: terms.replaces,
    twin: progress.twin,
    undelivered: progress.undelivered ?? [],
    sent: progress.sent ?? [],
    ...{ ref, agent, task, state, createdAt, changedAt, tool, ask, votes, insiders },
  };
}

export function sheetOfCall(rulebook: Rulebook, call: Call): CallSheet {
  const outline = outlineOfCall(rulebook, call);
  const { tool, insiders } = outline;
  const { document, terms, progress } = call;
  const { label, notes = [], result } = progress;
  const closely = narrowest(label, APPROVERS);
  const secrets = secretsOf(rulebook, call);
  // An answer is for whoever may see its question.
  const told = outline.kind === 'question' ? label : narrowest(closely, progress.resultLabel ?? closely);
  let parts: Written<Part>[] | undefined;
  const writtenPart = (part: Part) =>
    new Written(part, isShown(tool, part, secrets.hasMarked) ? label : closely, insiders, () =>
      maskedPart(part, secrets),
    );
  const labelOf = (names: string[]) => (tool && names.every((name) => shows(tool, name)) ? label : closely);
  const offer = progress.ask?.quorum === 1 ? terms.offer : undefined;
  return Object.assign(outline, {
    session: terms.session && new Written(terms.session, labelOf(['cwd']), insiders, secrets.other),
    offer: offer && new Written(offer, labelOf(Object.keys(document.args)), insiders, secrets.other),
    parts: () => (parts ??= partsOf(call, tool).map(writtenPart)),
    notes: notes.map((note) => ({ ...note, text: new Written(note.text, closely, insiders, secrets.other) })),
    result: result && new Written(result, told, insiders, secrets.other),
  });
}

function partsOf({ document, terms }: Call, tool: Tool | undefined): Part[] {
  const { tool: name, args, summary, plan } = document;
  const parts = Object.entries(args).map(([key, value]): Part => {
    return { kind: tool?.resource === `/${key}` ? 'resource' : 'argument', name: key, value };
  });
  parts.sort((one, other) => Number(other.kind === 'resource') - Number(one.kind === 'resource'));
  // Under a pattern, the agent chose the tool's name.
  if (name !== terms.tool?.name) parts.unshift({ kind: 'tool', name: 'tool', value: name });
  if (plan !== undefined) parts.push({ kind: 'plan', name: 'plan', value: plan });
  if (summary) parts.push({ kind: 'summary', name: 'summary', value: summary });
  return parts;
}

function maskedPart({ kind, name, value }: Part, secrets: CallSecrets): Part | undefined {
  if (kind === 'tool') return { kind, name, value: masked(value) };
  if (kind === 'summary' || kind === 'plan') {
    const account = secrets.account(value);
    return account && { kind, name, ...account };
  }
  const argument = secrets.argument(name);
  return argument && { kind, ...argument };
}

/** Whether the call's channel sees it. */
function isShown(tool: Tool | undefined, { kind, name }: Part, hasMarked: boolean): boolean {
  if (!tool || !shows(tool, name)) return false;
  // A summary or a plan is apt to quote a secret, in a form that no mask would find.
  return (kind !== 'summary' && kind !== 'plan') || !hasMarked;
}

const shows = ({ show }: Tool, name: string): boolean => show === 'all' || show.includes(name);

/** `justWritten` says that this process committed the call a moment ago, which saves reading it back. */
export async function callSheet(
  core: Core,
  ref: string,
  justWritten = false,
): Promise<CallSheet | undefined> {
  const call = await (justWritten ? cachedCall(core, ref) : refreshCall(core, ref));
  if (!call) return undefined;
  const earlier = call.terms.replaces && (await refreshCall(core, call.terms.replaces.ref));
  // The difference is as closely held as the new call.
  const before = earlier && sheetOfCall(core.rulebook, { ...call, document: earlier.document });
  // A held agent's call is refused, so a new one has no hold unless a person's edit made it.
  const hold = justWritten && !earlier ? undefined : await holdOfCall(core, call);
  const sheet = sheetOfCall(core.rulebook, call);
  const budget =
    sheet.tool?.budget && call.state === 'pending'
      ? await budgetOf(core, call, sheet.tool, sheet.insiders)
      : undefined;
  return Object.assign(sheet, { earlierParts: before?.parts(), hold, budget });
}

/** It is as closely held as the argument that it sums. */
function budgetOf(core: Core, call: Call, tool: Tool, insiders: string[]) {
  const { budget } = tool;
  const { label } = call.progress;
  const isShown = budget?.sum === undefined || shows(tool, firstStep(budget.sum));
  return budget && budgetOfCall(core, call, budget, isShown ? label : narrowest(label, APPROVERS), insiders);
}

/** For the few calls of a list that are shown. */
export async function sheetsOfCalls(core: Core, outlines: CallOutline[]): Promise<CallSheet[]> {
  const sheets = await Promise.all(outlines.map(({ ref }) => callSheet(core, ref)));
  return sheets.filter((sheet) => sheet !== undefined);
}
