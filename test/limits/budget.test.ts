import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { Budget, Throttled } from '../../src/chat/delivery/budget.ts';
import { DeliveryError } from '../../src/chat/platform.ts';
import { RateLimits as SlackLimits } from '../../src/playground/slack/rate-limits.ts';
import { RateLimits as TeamsLimits } from '../../src/playground/teams/rate-limits.ts';
import { PRIORITY } from '../../src/rules/jobs.ts';
import { SLACK_LIMITS } from '../../src/slack/limits.ts';
import { TEAMS_LIMITS } from '../../src/teams/limits.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const PLATFORMS = {
  slack() {
    const limits = new SlackLimits(Date.now);
    return { limits: SLACK_LIMITS, perMinute: 50, admit: () => limits.take('chat.update', 50, 'C') };
  },
  teams() {
    const limits = new TeamsLimits(true);
    return { limits: TEAMS_LIMITS, perMinute: 100, admit: () => limits.admit('send', 'C') };
  },
};

/** Replicas that edit messages under a simulator's limits. Each try goes to the next replica, as a job may. */
function editors({ limits, admit }, replicas = 1) {
  const budgets = Array.from({ length: replicas }, () => new Budget(limits));
  for (const budget of budgets) {
    budget.on('used', (usage) => {
      for (const other of budgets) if (other !== budget) other.count(usage);
    });
  }
  const run = { made: [], refusals: 0, tries: 0, serial: 0, edit };
  async function edit(party, priority = PRIORITY.normal, subject = `${run.serial++}`, since = Date.now()) {
    try {
      await budgets[run.tries++ % replicas].spend('update', 'C', { party, priority, subject }, async () => {
        const seconds = admit();
        if (seconds === 0) return void run.made.push({ party, waitedMs: Date.now() - since });
        run.refusals++;
        throw new DeliveryError('later', 'ratelimited', seconds * 1_000);
      });
    } catch (error) {
      if (!(error instanceof Throttled)) throw error;
      setTimeout(edit, Math.ceil(error.retryInMs), party, priority, subject, since);
    }
  }
  return run;
}

const waitsOf = ({ made }, party) =>
  made.filter((one) => one.party === party).map(({ waitedMs }) => waitedMs);

describe.each(Object.keys(PLATFORMS))('under the limits of %s', (name) => {
  test.each([1, 3])(
    'with %i replicas, a busy agent gets the full rate and delays no press',
    async (replicas) => {
      const platform = PLATFORMS[name]();
      const run = editors(platform, replicas);
      setInterval(run.edit, 400, 'busy');
      await vi.advanceTimersByTimeAsync(60_000);
      run.made.length = 0;
      run.refusals = 0;
      setInterval(run.edit, 7_000, 'press', PRIORITY.takedown);
      setInterval(run.edit, 11_000, 'quiet');
      await vi.advanceTimersByTimeAsync(120_000);

      expect(waitsOf(run, 'press')).toEqual(Array(17).fill(0));
      expect(waitsOf(run, 'quiet')).toHaveLength(10);
      expect(Math.max(...waitsOf(run, 'quiet'))).toBeLessThan(2_500);
      expect(run.made.length).toBeGreaterThan(1.9 * platform.perMinute);
      expect(run.refusals).toBe(0);
    },
  );

  test('two agents with backlogs of different lengths get the same share', async () => {
    const run = editors(PLATFORMS[name]());
    for (let count = 0; count < 500; count++) await run.edit('long');
    for (let count = 0; count < 200; count++) await run.edit('short');
    await vi.advanceTimersByTimeAsync(60_000);
    run.made.length = 0;
    await vi.advanceTimersByTimeAsync(120_000);
    expect(waitsOf(run, 'short').length / run.made.length).toBeCloseTo(0.5, 0.7);
    // Were all to come back whenever there is room, there would be a hundred tries for each.
    expect(run.tries / run.serial).toBeLessThan(10);
  });

  test('a long takedown goes before routine news, which still moves', async () => {
    const run = editors(PLATFORMS[name]());
    for (let count = 0; count < 200; count++) await run.edit('news');
    for (let count = 0; count < 350; count++) await run.edit('takedown', PRIORITY.takedown);
    await vi.advanceTimersByTimeAsync(60_000);
    run.made.length = 0;
    await vi.advanceTimersByTimeAsync(120_000);
    const share = waitsOf(run, 'takedown').length / run.made.length;
    expect(share).toBeGreaterThan(0.65);
    expect(share).toBeLessThan(0.95);
  });

  test('nothing is held back while the platform refuses nothing', async () => {
    const run = editors({ ...PLATFORMS[name](), admit: () => 0 });
    for (let count = 0; count < 2_000; count++) await run.edit('busy');
    expect(run.made).toHaveLength(2_000);
  });
});
