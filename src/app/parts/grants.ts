import { sweepGrants } from '../../operations/calls/grant.ts';
import type { PartMaker } from '../part.ts';

/** An expired grant allows nothing, swept or not. */
export const grants: PartMaker = ({ core }) => ({
  sweeps: [{ name: 'grants', everySeconds: 600, run: () => sweepGrants(core) }],
});
