import type { Feature } from '../feature.ts';
import { approve, deny, settle, settleForm, share } from './answers.ts';
import { approveThese, batch, denyOne, samePage } from './batch.ts';
import { planBurst } from './burst.ts';
import { denyRest, denyRestForm } from './deny-rest.ts';
import { doubts, planDoubts } from './doubts.ts';
import { edit, editForm } from './edit.ts';
import { fullText } from './full-text.ts';
import { handoffActions } from './handoff.ts';
import { planAlert, planCall, planEscalation, planReminder } from './plans.ts';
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
    ...handoffActions,
    doubts,
    batch,
    'batch-page': samePage,
    'deny-rest-form': denyRestForm,
  },
  planners: {
    call: planCall,
    reminder: planReminder,
    escalation: planEscalation,
    alert: planAlert,
    burst: planBurst,
    doubts: planDoubts,
  },
};
