import { setTimeout as after } from 'node:timers/promises';
import { RESTORES, type Restore, restoreShownBy } from '../../rules/audit/lineage.ts';
import type { Db } from '../../store/database/index.ts';
import { requireLineage } from '../../store/fence.ts';
import {
  adoptDatabase,
  glanceAtLineage,
  isBeingRestored,
  lockLineage,
  readLineage,
} from '../../store/lineage.ts';
import { countUnheard } from '../../store/replicas.ts';
import type { Core } from '../core/core.ts';
import { topics } from '../core/signals.ts';
import { type Presence, SILENT_MS } from '../setup/presence.ts';
import { type Voided, voidWhatWasOpen } from './void.ts';

const LOOK_AGAIN_MS = 100;

const BEING_RESTORED =
  'The database is a copy whose restore has not finished: pg_restore is connected, or events and seals lack their triggers.';

/** `busy`: another replica is looking, or has just done so. */
type Finding = 'busy' | 'whole' | 'whole so far' | (Voided & { restore: Restore });

/** It answers, and has been checked since it was last restarted or restored. */
export const isDatabaseReady = (core: Core): Promise<boolean> =>
  Promise.all([core.pulse(), requireLineage(core.store.db)]).then(
    () => true,
    () => false,
  );

/**
 * Notices that the database has gone back in time. Once PostgreSQL has restarted or its tables are others,
 * `require_lineage` in functions.sql refuses every decision, until this has either found nothing lost or voided what was open.
 */
export class LineageWatch {
  /** The adoption at which this process last found all that it remembers. */
  #checked: string | undefined;

  constructor(
    private readonly core: Core,
    private readonly presence: Presence,
  ) {}

  /** To be run each second. Resolves once the database may be decided on. */
  async settle(): Promise<void> {
    const { core, presence } = this;
    const patientUntil = performance.now() + SILENT_MS;
    for (;;) {
      const { adoption, newestEvent } = await glanceAtLineage(core.store.db);
      if (adoption === this.#checked) {
        core.cache.noteEvent(newestEvent);
        await presence.show();
        return presence.forgetTheDead();
      }
      // If another replica has voided what was open, this is how this one forgets the events that were lost.
      if (adoption) await core.pulse();
      const found = await core.store.transaction((tx) => this.#examine(tx, adoption, patientUntil));
      if (typeof found === 'object') {
        const { restore, expired, inDoubt } = found;
        core.log.error(
          { expired, in_doubt: inDoubt },
          `${RESTORES[restore]}, so all that could permit a call was voided`,
        );
        core.signals.send(topics.setup);
      }
      if (found === 'whole' && adoption) this.#checked = adoption;
      if (found === 'whole so far') await presence.show();
      if (found === 'whole so far' || found === 'busy') await after(LOOK_AGAIN_MS);
    }
  }

  async #examine(tx: Db, adoption: string | null, patientUntil: number): Promise<Finding> {
    const { core } = this;
    if (!(await lockLineage(tx)) || (await glanceAtLineage(tx)).adoption !== adoption) return 'busy';
    const restore = restoreShownBy(await readLineage(tx, core.cache.newestEvent));
    if (restore) {
      if (await isBeingRestored(tx)) throw new Error(BEING_RESTORED);
      await adoptDatabase(tx);
      return { restore, ...(await voidWhatWasOpen(tx, { restore, remembered: core.setupIfAny })) };
    }
    if (adoption) return 'whole';
    // The replica that wrote the last event may be the only one to miss it.
    if (performance.now() < patientUntil && (await countUnheard(tx, core.store.processId)) > 0)
      return 'whole so far';
    await adoptDatabase(tx);
    return 'whole';
  }
}
