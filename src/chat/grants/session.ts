import { giveSessionGrant } from '../../operations/calls/grant.ts';
import { answered, voterOf, whyItWaits } from '../calls/answers.ts';
import type { ActionHandler } from '../feature.ts';

export const allowForSession: ActionHandler = async (visit, [ref = '', list], { note }) => {
  await giveSessionGrant(visit.core, ref, { ...voterOf(visit), note });
  return answered(
    visit,
    `Approved, and allowed for this session.${await whyItWaits(visit, ref)} You can revoke that from your approvals.`,
    list,
  );
};
