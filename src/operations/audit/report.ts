import { DAY_MS } from '../../rules/policy/figures.ts';
import { type Report, reportOn } from '../../rules/policy/report.ts';
import { isoTime } from '../../wire/primitives.ts';
import type { Core } from '../core/core.ts';
import { within } from '../within.ts';
import { historyOf } from './history.ts';

export const RECENT_DAYS = 30;
const KEPT_MS = 300_000;

/** The report that a server is making, or has made and not yet given to anyone. */
const making = new WeakMap<Core, { report: Promise<Report>; staleAt: number }>();

/** Made in this process, a page of calls at a time. */
export const reportSince = (core: Core, from?: string): Promise<Report> =>
  reportOn(
    async function* (query) {
      yield* await historyOf(core, query);
    },
    { from },
  );

/** Undefined if it takes longer than this. It is then finished for whoever asks next, so a server makes one at a time. */
export async function recentReport(core: Core, patienceMs: number): Promise<Report | undefined> {
  const earlier = making.get(core);
  const current = earlier && performance.now() < earlier.staleAt ? earlier : begin(core);
  making.set(core, current);
  const report = await within(patienceMs, current.report);
  if (report) current.staleAt = 0;
  return report;
}

function begin(core: Core) {
  const report = reportSince(core, isoTime(core.store.now() - RECENT_DAYS * DAY_MS));
  const begun = { report, staleAt: Number.POSITIVE_INFINITY };
  report.then(
    () => Object.assign(begun, { staleAt: performance.now() + KEPT_MS }),
    () => Object.assign(begun, { staleAt: 0 }),
  );
  return begun;
}
