import { isDeepStrictEqual } from 'node:util';
import { keyOf } from '../support/sample.ts';
import { judgeCards } from './check-cards.ts';
import { AGENTS, APPROVERS, approvalsNeeded, TOOLS } from './organisation.ts';

const NEVER = Number.POSITIVE_INFINITY;
const RAN = ['completed', 'verified', 'failed', 'unknown'];
const CLOSED = ['expired', 'cancelled', 'superseded'];
/** Where a call that was seen in a state may end, besides there. */
const ENDS = {
  pending: ['denied', ...CLOSED, ...RAN],
  allowed: [...CLOSED, ...RAN],
  running: RAN,
  unknown: RAN,
  completed: ['verified'],
};
const REPORTED = { succeeded: 'completed', failed: 'failed' };

export const isOpen = ({ state }) => ['pending', 'allowed', 'running'].includes(state);

const hasVote = ({ votes }, { person, vote }) =>
  votes.some((cast) => cast.person === person && cast.vote === vote);

function grouped(items, key) {
  const groups = new Map();
  for (const item of items) groups.set(item[key], [...(groups.get(item[key]) ?? []), item]);
  return (value) => groups.get(value) ?? [];
}

/** Each call, with all that the history holds about it. */
function casesOf({ calls, tasks, effects, presses, receipts }) {
  const [effectsOf, pressesOf, receiptsOf] = [
    grouped(effects, 'call'),
    grouped(presses, 'ref'),
    grouped(receipts, 'ref'),
  ];
  return Object.entries(calls).map(([id, call]) => ({
    ...call,
    id,
    task: tasks[call.task],
    effects: effectsOf(call.args.invoice),
    presses: pressesOf(call.final?.ref),
    receipts: receiptsOf(call.final?.ref),
  }));
}

function* lostOfCall({ id, args, final, storedAt, creations, answers, reported, receipts, effects }) {
  if (!final) {
    if (storedAt !== undefined || effects.length > 0) yield `Call ${id} is gone`;
    return;
  }
  const { state } = final;
  if (creations > 1) yield `Call ${id} was stored as new ${creations} times`;
  if (isOpen(final)) yield `Call ${id} was left ${state}`;
  if (!isDeepStrictEqual(final.args, args) || answers.some(({ digest }) => digest !== final.digest))
    yield `Call ${id} is no longer what was submitted`;
  const undone = answers.find((seen) => seen.state !== state && !ENDS[seen.state]?.includes(state));
  if (undone) yield `Call ${id} was ${undone.state} and ended ${state}`;
  if (reported && state !== REPORTED[reported])
    yield `Call ${id} was reported ${reported} and ended ${state}`;
  const dropped = [...receipts, ...answers.flatMap(({ votes }) => votes)].find(
    (vote) => !hasVote(final, vote),
  );
  if (dropped) yield `Call ${id} lost ${dropped.person}’s ${dropped.vote}`;
  if (state !== 'unknown' && effects.length > 0 !== ['completed', 'verified'].includes(state))
    yield `Call ${id} ended ${state} with ${effects.length} effects`;
}

function* lost({ tasks, writings, controls }, cases) {
  for (const call of cases) yield* lostOfCall(call);
  const cancels = controls.filter(({ verb, repliedAt }) => verb === 'cancel' && repliedAt);
  for (const [id, { ref, finished, final }] of Object.entries(tasks)) {
    if (ref === undefined) continue;
    const stopped = ['cancelled', 'reconciliation_required'].includes(final?.state);
    if (final?.ref !== ref) yield `Task ${id} is gone`;
    else if (finished && !stopped && final.state !== 'succeeded')
      yield `Task ${id} finished and is ${final.state}`;
    else if (!stopped && cancels.some(({ name }) => name === ref))
      yield `Task ${id} was cancelled and is ${final.state}`;
  }
  for (const { kind, text, found } of writings) if (!found) yield `The ${kind} ${text} is nowhere`;
}

/** The earliest time at which enough different approvers had pressed Approve. */
function permittedAt({ args, sentAt, presses }) {
  const needed = approvalsNeeded(args.amount);
  const firsts = APPROVERS.map((name) =>
    Math.min(
      ...presses.filter(({ person, vote }) => person === name && vote === 'approve').map(({ at }) => at),
    ),
  );
  return needed === 0 ? sentAt : (firsts.sort((one, other) => one - other)[needed - 1] ?? NEVER);
}

function* unapproved(call) {
  for (const { at, args } of call.effects) {
    if (at < permittedAt(call)) yield `Call ${call.id} ran without the approvals that it needs`;
    if (!isDeepStrictEqual(args, call.args)) yield `Call ${call.id} ran with other arguments`;
    if (call.receipts.some(({ vote }) => vote === 'deny')) yield `Call ${call.id} ran though it was denied`;
  }
}

function covers({ verb, kind, name, sentAt }, { agent, task, tool, storedAt }) {
  if (kind === 'task') return task?.ref === name;
  if (kind === 'credential') return TOOLS[tool] === 'signoff';
  // A cancel leaves the agent's future work alone.
  if (verb === 'cancel' && !((task ?? { storedAt }).storedAt < sentAt)) return false;
  return kind === 'all' || agent === name;
}

/** A claim that may have come before the receipt, or after the undo, proves nothing. */
function* stopped({ controls }, call) {
  for (const { at, claimSentAt = 0 } of call.effects) {
    const earliestClaim = Math.max(claimSentAt, permittedAt(call));
    const broken = controls.find(
      (control) =>
        control.repliedAt < earliestClaim &&
        earliestClaim <= at &&
        at < (control.liftedAt ?? NEVER) &&
        covers(control, call),
    );
    if (broken) yield `Call ${call.id} ran after the reply to ${broken.verb} ${broken.name}`;
  }
}

const leaked = ({ disclosures }) =>
  disclosures
    .filter(({ reader, to }) => (reader === 'approvers' ? !APPROVERS.includes(to) : to !== reader))
    .map(({ found, to }) => `${found} was sent to ${to}`);

const crowded = ({ refusals }) =>
  Object.keys(AGENTS)
    .filter((name) => refusals.includes(keyOf(name)))
    .map((name) => `${name} got 429, though it was well within its share`);

function* replayed({ calls, replay }) {
  for (const { ref, was, now } of replay.changed) yield `Call ${ref} got ${was}, and in the replay ${now}`;
  const missed = Object.values(calls).filter(({ final }) => final).length - replay.calls - replay.skipped;
  if (missed > 0) yield `The replay missed ${missed} calls`;
}

/** The violations of each promise, as sentences. It uses no product code and reads no table. */
export function check(history) {
  const cases = casesOf(history);
  return {
    lost: [...lost(history, cases)],
    twice: cases.filter(({ effects }) => effects.length > 1).map(({ id }) => `Call ${id} ran more than once`),
    unapproved: cases.flatMap((call) => [...unapproved(call)]),
    stopped: cases.flatMap((call) => [...stopped(history, call)]),
    leaked: leaked(history),
    untrue: judgeCards(history).untrue,
    crowded: crowded(history),
    replayed: [...replayed(history)],
    crashed: history.crashes,
  };
}
