import fc from 'fast-check';
import { expect, test } from 'vitest';
import { castVote, settleCall } from '../../src/operations/calls/answer.ts';
import { TRANSITIONS } from '../../src/rules/tasks/transition.ts';
import { REFUND } from '../support/sample.ts';
import { startWorld, until } from '../support/world.ts';

const MOVES = [
  'lease',
  'ask',
  'allow',
  'approve',
  'deny',
  'claim',
  'succeed',
  'doubt',
  'pause',
  'resume',
  'crash',
  'release',
  'narrow',
];
const USUAL = ['lease', 'allow', 'approve', 'claim', 'claim', 'resume'];
const move = fc.oneof(
  { weight: 20, arbitrary: fc.constantFrom(...MOVES) },
  { weight: 20, arbitrary: fc.constantFrom(...USUAL) },
  { weight: 1, arbitrary: fc.constantFrom('cancel', 'finish') },
);

/** What an outsider can tell of one task: whether a claim may succeed, and which calls have run. */
class Model {
  lease;
  paused = false;
  over = false;
  calls = [];
  mayClaim = (call) =>
    call.state === 'allowed' &&
    this.lease !== undefined &&
    call.lease === this.lease &&
    !this.paused &&
    !this.over;
  closeUnclaimed() {
    for (const call of this.calls)
      if (call.state === 'pending' || call.state === 'allowed') call.state = 'closed';
  }
}

test('random operations make no illegal transition, run nothing twice and leave no task stuck', {
  timeout: 240_000,
}, async () => {
  const world = await startWorld({
    on: [],
    config: { agents: { biller: { max_attempts: 99, lease: '10m' } } },
  });
  const { biller, admin } = world;
  const { core } = world.replicas[0];
  let serial = 0;
  let claims = 0;

  async function scenario(moves) {
    const task = await biller.startTask();
    const model = new Model();
    model.lease = task.lease;
    let latest = task.lease;
    const control = (command) => admin.post('/admin/commands', { command, target: task.ref });
    const write = (verb, fields) => biller.post(`${task.path}/${verb}`, { lease: latest, ...fields });
    const works = () => model.lease !== undefined && !model.over;
    const forbidden = [];

    async function submit(amount, state) {
      const request = {
        task_id: task.task_id,
        call_id: `c${++serial}`,
        args: { ...REFUND, invoice: `INV-${serial}`, amount },
      };
      const answer = await biller.submit({ ...request, lease: latest });
      expect(answer.state).toBe(works() && !model.paused ? state : undefined);
      if (answer.state) model.calls.push({ request, ref: answer.ref, state, lease: latest });
    }
    async function answer(call, vote, state) {
      const counted = await castVote(core, call.ref, { person: 'ana', vote, platform: 'slack' }).then(
        () => true,
        () => false,
      );
      expect(counted).toBe(call.state === 'pending');
      if (counted) call.state = state;
    }
    async function report(call, outcome) {
      if (!call.claim || call.state === 'done') return;
      expect((await biller.report(call.request.call_id, outcome, { claim_id: call.claim })).http).toBe(200);
      call.state = outcome === 'unknown' ? 'unknown' : 'done';
    }
    const play = {
      ask: () => submit(120, 'pending'),
      allow: () => submit(5, 'allowed'),
      approve: (call) => call && answer(call, 'approve', 'allowed'),
      deny: (call) => call && answer(call, 'deny', 'closed'),
      succeed: (call) => call && report(call, 'succeeded'),
      doubt: (call) => call && report(call, 'unknown'),
      async claim(call, pick) {
        if (!call) return;
        if (pick % 3 === 0 && (await biller.submit({ ...call.request, lease: latest })).http === 200)
          call.lease = latest;
        const claim_id = `attempt-${++serial}`;
        const won = (await biller.claim(call.request.call_id, { claim_id })).http === 200;
        expect(won).toBe(model.mayClaim(call));
        if (won) Object.assign(call, { state: 'running', claim: claim_id });
        claims += Number(won);
      },
      async lease() {
        const { lease } = await biller.post(`${task.path}/lease`);
        expect(lease !== undefined).toBe(model.lease === undefined && !model.paused && !model.over);
        if (lease) [model.lease, latest] = [lease, lease];
      },
      async release() {
        const released = (await write('release')).http === 200;
        expect(released).toBe(works() && !model.calls.some(({ state }) => state === 'running'));
        if (released) model.lease = undefined;
      },
      async crash() {
        await world.advance(11 * 60_000);
        model.lease = undefined;
        for (const call of model.calls) if (call.state === 'running') call.state = 'unknown';
      },
      async narrow() {
        forbidden.push(`other.${++serial}`);
        expect((await write('intent', { forbidden_tools: forbidden })).http === 200).toBe(works());
        if (works()) model.closeUnclaimed();
      },
      async pause() {
        model.paused = (await control('pause')).done === true;
      },
      async resume() {
        await control('resume');
        model.paused = false;
      },
      async cancel() {
        await control('cancel');
        model.over = true;
        model.closeUnclaimed();
      },
      async finish() {
        await write('finish');
        const waits = model.calls.some(({ state }) => state === 'pending' || state === 'allowed');
        if (!works() || (model.paused && waits)) return;
        model.over = true;
        model.closeUnclaimed();
      },
    };
    for (const [name, pick] of moves)
      await play[name](model.calls.at(-1 - (pick % Math.min(2, model.calls.length))), pick);

    // Whatever came before, a cancel, time and a person's word on each doubt bring it to an end.
    await play.cancel();
    await play.crash();
    const doubts = model.calls.filter(({ state }) => state === 'unknown');
    if (doubts.length > 0)
      await until(async () => expect((await biller.get(task.path)).state).toBe('reconciliation_required'));
    for (const { ref } of doubts)
      await settleCall(core, ref, { person: 'ana', happened: false, evidence: 'Looked' });
    await until(async () =>
      expect(['cancelled', 'succeeded']).toContain((await biller.get(task.path)).state),
    );

    const events = await world.sql(`select type, call from events where task = '${task.ref}' order by seq`);
    const states = events.map(({ type }) => type.replace('task.', '')).filter((name) => name in TRANSITIONS);
    for (const [index, state] of states.slice(1).entries())
      expect(TRANSITIONS[states[index]]).toContain(state);
    const runs = events.filter(({ type }) => type === 'call.running').map(({ call }) => call);
    expect(runs.sort()).toEqual(model.calls.flatMap(({ claim, ref }) => (claim ? [ref] : [])).sort());
  }

  const moves = fc.array(fc.tuple(move, fc.nat(5)), { minLength: 20, maxLength: 40 });
  await fc.assert(fc.asyncProperty(moves, scenario), { seed: 4, numRuns: 30, endOnFailure: true });
  expect(claims).toBeGreaterThan(20);
});
