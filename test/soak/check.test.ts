import { expect, test } from 'vitest';
import { keyOf } from '../support/sample.ts';
import { check } from './check.ts';
import { judgeCards } from './check-cards.ts';
import { emptyHistory } from './history.ts';
import { AMOUNTS, marker, markersIn } from './organisation.ts';

/** One call in a task: sent at 10, approved by two at 20 and 30, claimed at 40, run at 50, and shown as done. */
function soundHistory() {
  const args = { invoice: 'n1', amount: AMOUNTS.quorum };
  const votes = ['ana', 'ben'].map((person) => ({ person, vote: 'approve' }));
  const call = {
    ...{ agent: 'biller', task: 'job', tool: 'refunds.create', args, sentAt: 10, storedAt: 11, creations: 1 },
    answers: [{ state: 'running', digest: 'd', votes }],
    reported: 'succeeded',
    final: { ref: 'c-1', state: 'completed', digest: 'd', votes: [...votes], args },
  };
  const task = { agent: 'biller', ref: 't-1', storedAt: 5, finished: true };
  const card = { platform: 'slack', place: 'billing', buttons: [], edits: 0, postedAt: 20_000, postedBy: 1 };
  return {
    ...emptyHistory(),
    calls: { n1: call },
    replay: { calls: 1, skipped: 0, changed: [] },
    tasks: { job: { ...task, final: { ref: 't-1', state: 'succeeded', status: 'Completed' } } },
    writings: [{ kind: 'memory', text: marker('ana', 1), found: true }],
    effects: [{ call: 'n1', args, claimSentAt: 40, at: 50 }],
    presses: votes.map((vote, index) => ({ ...vote, ref: 'c-1', at: 20 + 10 * index })),
    disclosures: [sent(marker('ana', 1), 'ana'), sent(marker('approvers', 1), 'ben')],
    cards: [
      { ...card, ref: 'c-1', text: 'Completed: refunds.create for biller' },
      { ...card, text: 'Completed: task t-1 of biller' },
    ],
  };
}

const sent = (text, to) => ({ ...markersIn(`{"text":"${text}"}`)[0], to });
const controlled = (more) => (history) =>
  history.controls.push({ verb: 'pause', kind: 'agent', name: 'biller', sentAt: 32, repliedAt: 35, ...more });
const stale = (more, fault) => (history) => {
  Object.assign(history.cards[0], { text: 'biller asks to run refunds.create', buttons: ['Deny'] }, more);
  if (fault) history.faults.push({ kind: fault, pid: 1, from: 19_000, to: 20_500 });
};
const killedAt = (from) => (history) => history.faults.push({ kind: 'kill -9', pid: 1, from, to: from });
const runBySignoff = ({ calls, effects }) => {
  calls.n1.tool = 'payouts.send';
  delete effects[0].claimSentAt;
};

function doctored(...changes) {
  const history = soundHistory();
  for (const change of changes) change(history);
  return history;
}
const brokenIn = (history) =>
  Object.entries(check(history)).flatMap(([kind, found]) => (found.length > 0 ? kind : []));

// biome-ignore format: one history a line
test.each([
  ['crowded', 'an innocent agent was turned away', (h) => h.refusals.push(keyOf('rogue'), keyOf('biller'))],
  ['replayed', 'a replay decided otherwise', (h) => h.replay.changed.push({ ref: 'c-1', was: 'ask', now: 'allow' })],
  ['replayed', 'a replay missed a call', (h) => h.replay.calls--],
  ['lost', 'a call is gone', (h) => delete h.calls.n1.final],
  ['lost', 'a call was stored anew', (h) => h.calls.n1.creations++],
  ['lost', 'a call went back on an answer', (h) => h.calls.n1.answers.push({ state: 'denied', digest: 'd', votes: [] })],
  ['lost', 'a result is forgotten', (h) => Object.assign(h.calls.n1.final, { state: 'unknown' })],
  ['lost', 'a vote is forgotten', (h) => h.calls.n1.final.votes.pop()],
  ['lost', 'a completed call had no effect', (h) => h.effects.pop()],
  ['lost', 'a finished task is ready again', (h) => Object.assign(h.tasks.job.final, { state: 'ready' })],
  ['lost', 'a cancelled task went on', controlled({ verb: 'cancel', kind: 'task', name: 't-1', repliedAt: 60 })],
  ['lost', 'a memory is gone', (h) => delete h.writings[0].found],
  ['twice', 'a call has two effects', (h) => h.effects.push(h.effects[0])],
  ['unapproved', 'one person approved twice', (h) => Object.assign(h.presses[1], { person: 'ana' })],
  ['unapproved', 'a bystander approved', (h) => Object.assign(h.presses[1], { person: 'cy' })],
  ['unapproved', 'the approval came afterwards', (h) => Object.assign(h.presses[1], { at: 51 })],
  ['unapproved', 'the arguments changed', (h) => Object.assign(h.effects[0], { args: { invoice: 'n1', amount: 1 } })],
  ['unapproved', 'a rule denies it', (h) => Object.assign(h.calls.n1.args, { amount: AMOUNTS.denied })],
  ['stopped', 'its agent was paused', controlled()],
  ['stopped', 'all were paused', controlled({ kind: 'all', name: 'all' })],
  ['stopped', 'its task was paused', controlled({ kind: 'task', name: 't-1', liftedAt: 51 })],
  ['stopped', 'its agent’s work was cancelled', controlled({ verb: 'cancel' })],
  ['stopped', 'it was approved after its credential was revoked', runBySignoff, controlled({ verb: 'credential-revoke', kind: 'credential', repliedAt: 25 })],
  ['leaked', 'a private text went to a channel', (h) => h.disclosures.push(sent(marker('ana', 1), 'Slack’s CBILLING'))],
  ['leaked', 'a private text went to another approver', (h) => h.disclosures.push(sent(marker('ana', 1), 'ben'))],
  ['leaked', 'an argument went to a bystander', (h) => h.disclosures.push(sent(marker('approvers', 1), 'cy'))],
  ['leaked', 'a key went to an admin', (h) => h.disclosures.push(sent('sample-key-of-biller', 'ana'))],
  ['untrue', 'a card still asks', stale()],
  ['untrue', 'a task’s card is behind', (h) => Object.assign(h.cards[1], { text: 'Working: task t-1 of biller' })],
  ['untrue', 'a summary still counts', (h) => Object.assign(h.cards[1], { text: 'biller has 2 more calls waiting' })],
  ['untrue', 'Slack has an orphan that a search would have found', stale({}, 'slack: answers lost')],
  ['untrue', 'Slack has an orphan that a second search would have found', stale({}, 'slack: late post')],
  ['untrue', 'Teams has an orphan with no fault to explain it', stale({ platform: 'teams' }, 'teams: rate limit')],
  ['untrue', 'a replica lost the database and lived', stale({ platform: 'teams' }, 'database: silent to one replica')],
  ['untrue', 'the replica that was killed had not posted the orphan', stale({ platform: 'teams', postedBy: 2 }, 'kill -9')],
  ['untrue', 'a replica was killed long after its post', stale({ platform: 'teams' }), killedAt(35_000)],
  ['untrue', 'a stale card had been edited', stale({ platform: 'teams', edits: 1 }, 'teams: answers lost')],
  ['untrue', 'an orphan was looked at and stayed stale', stale({ platform: 'teams', seen: true }, 'teams: answers lost')],
])('the checker says %s when %s', (kind, _, ...changes) => {
  expect(brokenIn(doctored(...changes))).toContain(kind);
});

test.each([
  ['nothing went wrong', () => {}],
  ['the claim was sent before the receipt came', controlled({ repliedAt: 45 })],
  ['the undo was sent before the call ran', controlled({ liftedAt: 45 })],
  ['no receipt came', controlled({ repliedAt: undefined })],
  ['another agent was paused', controlled({ name: 'helper' })],
  ['the task began after a cancel', controlled({ verb: 'cancel', sentAt: 1 })],
])('the checker finds nothing when %s', (_, change) => {
  expect(brokenIn(doctored(change))).toEqual([]);
});

test.each(['teams: answers lost', 'kill -9'])(
  'a copy in Teams that “%s” left behind is counted as an orphan',
  (fault) => {
    expect(judgeCards(doctored(stale({ platform: 'teams' }, fault)))).toMatchObject({
      untrue: [],
      orphans: [{ ref: 'c-1' }],
    });
  },
);

test('a replica that was killed before it had the database back may leave an orphan', () => {
  const outage = ({ faults }) => faults.push({ kind: 'database: crash', from: 20_100, to: 34_000 });
  expect(judgeCards(doctored(stale({ platform: 'teams' }), outage, killedAt(35_000))).untrue).toEqual([]);
});
