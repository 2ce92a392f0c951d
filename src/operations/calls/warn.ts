import { newsOf, warn } from '../../rules/calls/twins.ts';
import { BATCH } from '../../rules/cutoffs.ts';
import { findHeads } from '../../store/calls.ts';
import { inChunks } from '../../store/sql.ts';
import { readTwins, waitingTwins } from '../../store/twins.ts';
import type { Core } from '../core/core.ts';
import { changeCalls } from './change.ts';

/** The `warn` job: puts what is known of this write on the cards of the calls that would repeat it. */
export async function warnTwins(core: Core, ref: string): Promise<void> {
  const { db } = core.store;
  const [write] = await findHeads(db, [{ ref }]);
  if (!write) return;
  const { fingerprint } = write.terms;
  for (const batch of inChunks(await waitingTwins(db, fingerprint), BATCH.calls)) {
    const news = newsOf(write, await readTwins(db, [fingerprint]));
    await changeCalls(
      core,
      write.agent,
      (tx) => findHeads(tx, batch),
      (call, facts) => warn(call, facts, news),
    );
  }
}
