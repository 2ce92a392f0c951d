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
const LANDS_WITHIN_MS = 1_000;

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
  return /more calls? waiting/.test(title) ? 'nothing waits' : undefined;
}

/** The two documented limits. Either way Signoff never learned of the message, so it never edited it. */
function isStray({ platform, edits, pressed, postedAt }, faults) {
  if (edits > 0 || pressed) return false;
  return faults.some(({ kind, from, to }) => {
    if (platform === 'slack')
      return kind === 'slack: late post' && Math.abs(postedAt - to) <= LANDS_WITHIN_MS;
    // The replica could not store the message's id before another took its job.
    if (kind === 'kill -9' || kind.startsWith('database:'))
      return postedAt >= from - STORED_WITHIN_MS && postedAt <= to + 2 * LANDS_WITHIN_MS;
    return /^teams: (answers lost|errors after)/.test(kind) && postedAt >= from && postedAt <= to;
  });
}

export function judgeCards(history) {
  const byRef = (items) =>
    new Map(Object.values(items).flatMap(({ final }) => (final ? [[final.ref, final]] : [])));
  const [calls, tasks] = [byRef(history.calls), byRef(history.tasks)];
  const verdict = { untrue: [], strays: [] };
  for (const card of history.cards) {
    const flaw = flawOf(card, calls, tasks);
    if (!flaw) continue;
    const { platform, place, text, ref = '' } = card;
    if (isStray(card, history.faults)) verdict.strays.push(card);
    else
      verdict.untrue.push(`In ${platform} ${place}, “${text.split('\n')[0]}” ${ref} is shown, but ${flaw}`);
  }
  return verdict;
}
