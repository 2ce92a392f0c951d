const HEADINGS = {
  denied: 'Denied',
  expired: 'Expired',
  cancelled: 'Cancelled',
  superseded: 'Superseded',
  completed: 'Completed',
  verified: 'Verified',
  failed: 'Failed',
  unknown: 'Outcome unknown',
};

/** A post's answer is stored when all of its job's sends have ended, and Signoff waits 10 s for one. */
const STORED_WITHIN_MS = 11_000;
/** A statement that went into a silent connection has to time out before it is sent again. */
const RECONNECTS_WITHIN_MS = 8_000;

function headingOf({ state, result }) {
  return state === 'completed' && result?.check?.passed === false ? 'Check failed' : HEADINGS[state];
}

/** What is false on a card, if anything. */
function flawOf({ ref, text, buttons }, calls, tasks) {
  const [title] = text.split('\n');
  if (ref) {
    const final = calls.get(ref);
    if (!final) return 'there is no such call';
    if (!title.startsWith(`${headingOf(final)}:`)) return `the call is ${final.state}`;
    return buttons.includes('Approve') || buttons.includes('Deny')
      ? 'it can no longer be answered'
      : undefined;
  }
  const [, status, task] = /^(\w+): task (\S+) of /.exec(title) ?? [];
  if (task && status !== tasks.get(task)?.status) return `the task is ${tasks.get(task)?.status}`;
  return /more calls? waiting|^Still waiting: \d+ calls? from/.test(title) ? 'nothing waits' : undefined;
}

/** A replica that was cut off from the database holds on to an id until the database is back. */
function diedHolding(postedAt, killedAt, faults) {
  const storedBy = faults
    .filter(({ kind }) => kind.startsWith('database:'))
    .reduce(
      (by, { from, to }) => (from <= by ? Math.max(by, to + RECONNECTS_WITHIN_MS) : by),
      postedAt + STORED_WITHIN_MS,
    );
  return killedAt <= storedBy;
}

/** Teams' documented limit. Signoff never learned of the message, or died knowing, and nobody has looked at it since. */
function isOrphan({ platform, edits, seen, postedAt, postedBy }, faults) {
  if (platform !== 'teams' || edits > 0 || seen) return false;
  return faults.some(({ kind, pid, from, to }) => {
    if (kind === 'kill -9') return pid === postedBy && diedHolding(postedAt, from, faults);
    return /^teams: (answers lost|errors after)/.test(kind) && postedAt >= from && postedAt <= to;
  });
}

export function judgeCards(history) {
  const byRef = (items) =>
    new Map(Object.values(items).flatMap(({ final }) => (final ? [[final.ref, final]] : [])));
  const [calls, tasks] = [byRef(history.calls), byRef(history.tasks)];
  const verdict = { untrue: [], orphans: [] };
  for (const card of history.cards) {
    const flaw = flawOf(card, calls, tasks);
    if (!flaw) continue;
    const { platform, place, text, ref = '' } = card;
    if (isOrphan(card, history.faults)) verdict.orphans.push(card);
    else
      verdict.untrue.push(`In ${platform} ${place}, “${text.split('\n')[0]}” ${ref} is shown, but ${flaw}`);
  }
  return verdict;
}
