import { keepTime } from '../store/clock.ts';
import type { Core } from './core/core.ts';

/** Enough for any mistake about a time zone. A clock that was further out would take months to catch up. */
const MOST_AHEAD_MS = 25 * 3_600_000;
const WORTH_A_WARNING_MS = 5_000;

/** Run each second, it keeps deadlines coming when the database's clock is set back. */
export function timekeeper({ store, log }: Core): () => Promise<void> {
  let warned = false;
  return async () => {
    const aheadMs = await keepTime(store.database.reserved.db, MOST_AHEAD_MS);
    if (aheadMs === null) return;
    const seconds = Math.round(aheadMs / 1_000);
    if (aheadMs > MOST_AHEAD_MS) {
      log.error(
        { seconds },
        'The database’s clock was set back by over a day, and Signoff has followed it. Cancel the work that is open: its deadlines are that much further off',
      );
    } else if (aheadMs > WORTH_A_WARNING_MS && !warned) {
      log.warn(
        { seconds },
        'The database’s clock was set back. Signoff’s time runs on, a little slower until they agree',
      );
    }
    warned = aheadMs > WORTH_A_WARNING_MS;
  };
}
