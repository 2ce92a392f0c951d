import type { Feature } from '../feature.ts';
import { approve, deny, settle, settleForm, share } from './answers.ts';
import { approveThese, batch, denyOne, samePage } from './batch.ts';
import { drawBurst } from './burst.ts';
import { denyRest, denyRestForm } from './deny-rest.ts';
import { doubts, drawDoubts } from './doubts.ts';
import { drawAlert, drawCall, drawEscalation, drawReminder } from './drawers.ts';
import { edit, editForm } from './edit.ts';
import { fullText } from './full-text.ts';
import { review } from './review.ts';

export const calls: Feature = {
  actions: {
    approve,
    deny,
    share,
    'approve-these': approveThese,
    'deny-one': denyOne,
    'deny-rest': denyRest,
  },
  harmless: {
    review,
    'full-text': fullText,
    'edit-form': editForm,
    edit,
    'settle-form': settleForm,
    settle,
    doubts,
    batch,
    'batch-page': samePage,
    'deny-rest-form': denyRestForm,
  },
  drawers: {
    call: drawCall,
    reminder: drawReminder,
    escalation: drawEscalation,
    alert: drawAlert,
    burst: drawBurst,
    doubts: drawDoubts,
  },
};
