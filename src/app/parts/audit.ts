import { auditRoutes } from '../../api/audit.ts';
import { applyRetention } from '../../operations/audit/retention.ts';
import { Sealer } from '../../operations/audit/sealer.ts';
import { ledgerKeyOf } from '../../rules/audit/ledger-key.ts';
import type { PartMaker } from '../part.ts';

/** The hash chain, retention, and the routes of the audit key. */
export const audit: PartMaker = ({ core, platforms, settings: { ledgerKey } }) => {
  const sealer = new Sealer(core, ledgerKey ? ledgerKeyOf(ledgerKey) : undefined);
  return {
    routes: auditRoutes(sealer, { core, platforms }),
    sweeps: [
      { name: 'seal', everySeconds: 5, run: () => sealer.seal() },
      { name: 'retention', everySeconds: 10, run: () => applyRetention(core) },
    ],
    stop: () =>
      sealer
        .seal()
        .catch((err) => core.log.warn({ err }, 'The last events are left for the next start to seal')),
  };
};
