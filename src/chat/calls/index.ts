import type { Feature } from '../feature.ts';
import { approve, deny, settle, settleForm, share } from './answers.ts';
import { approveThese, batch, denyOne } from './batch.ts';
import { drawBurst } from './burst.ts';
import { drawAlert, drawCall, drawEscalation, drawReminder } from './drawers.ts';
import { edit, editForm } from './edit.ts';
import { review } from './review.ts';

export const calls: Feature = {
  actions: {
    approve,
    deny,
    review,
    'edit-form': editForm,
    edit,
    share,
    settle,
    'settle-form': settleForm,
    batch,
    'approve-these': approveThese,
    'deny-one': denyOne,
  },
  drawers: {
    call: drawCall,
    reminder: drawReminder,
    escalation: drawEscalation,
    alert: drawAlert,
    burst: drawBurst,
  },
};
