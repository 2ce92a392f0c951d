import { MASK } from '../../audience/mask.ts';
import type { CallSheet } from '../../operations/sheets/call.ts';
import { less, sizeOf } from '../layout/pages.ts';
import { aside, buttons, present, text } from '../layout/words.ts';
import { answerButton, questionCardOf, readQuestion } from '../questions/card.ts';
import { type Block, type Button, ROOM, type View } from '../view.ts';
import { excerpt, type ViewContext } from '../view-context.ts';
import { bodyOf } from './body.ts';
import { handoffButtons, whatWasDone } from './handoff.ts';
import { notesOnCard } from './notes.ts';
import { previewOf } from './preview.ts';
import { sessionOffer } from './session.ts';
import { effectOf, heldBack, statusBlocks, titleOf } from './wording.ts';

/** The remarks and buttons that are added after the body has taken its room. */
const RESERVED = { weight: 500, blocks: 5 };

/** A call's card. It has Approve only when it shows the whole call and its notes. */
export function cardOf(context: ViewContext, call: CallSheet): View {
  if (call.kind === 'question') return questionCardOf(context, call, shareButton(context, call));
  const head = effectOf(context, call);
  const notes = notesOnCard(context, call);
  const foot = present(...notes.blocks, whatWasDone(context, call), ...statusBlocks(context, call));
  const title = titleOf(context, call);
  const offer = sessionOffer(context, call);
  const body = bodyOf(
    context,
    call,
    less(less(ROOM.message, RESERVED), sizeOf([text(title), ...head, ...foot, ...(offer?.blocks ?? [])])),
  );
  const whole = body.lacks === undefined;
  const approves =
    whole && notes.whole && (context.reader === undefined || awaitsApprovalOf(call, context.reader));
  const remarks = present(
    body.lacks === 'permission' && heldBack(context, call),
    body.lacks === 'secret' && aside(`Only ${reviewLabelOf(call)} shows what is behind ${MASK}.`),
    body.lacks === 'room' && aside('The call is too long to show whole here.'),
    whole && lacksPlan(context, call) && NO_PLAN,
  );
  return {
    title,
    preview: previewOf(title, head, body.blocks, [...remarks, ...foot]),
    blocks: present(
      ...head,
      ...body.blocks,
      ...remarks,
      ...foot,
      ...((approves && offer?.blocks) || []),
      buttons(...buttonsOf(context, call, { whole: whole && notes.whole, approves }, offer?.button)),
    ),
  };
}

export const NO_PLAN: Block = text(
  { bold: 'No plan was given. ' },
  'Nothing but the arguments says what would change.',
);

export const lacksPlan = (context: ViewContext, call: CallSheet): boolean =>
  call.action === 'destructive' && !call.parts().some((part) => context.read(part)?.kind === 'plan');

/** Whether this person's Approve would change anything. */
export function awaitsApprovalOf(
  { kind, state, eligible, votes, approvals, ask }: CallSheet,
  person: string,
): boolean {
  const isCounted = votes.some((vote) => vote.person === person) && approvals < (ask?.quorum ?? 0);
  return kind === 'approval' && state === 'pending' && eligible.includes(person) && !isCounted;
}

function buttonsOf(
  context: ViewContext,
  call: CallSheet,
  { whole, approves }: { whole: boolean; approves: boolean },
  forSession: Button | undefined,
): Button[] {
  const { ref, state } = call;
  if (state !== 'pending') {
    return present(
      call.inDoubt &&
        context.button('Record outcome', ['settle-form', ref], { style: 'primary', opensDialog: true }),
      !whole && reviewButton(context, ref, reviewLabelOf(call)),
    );
  }
  if (call.kind === 'handoff')
    return present(
      ...handoffButtons(context, call),
      !whole && reviewButton(context, ref),
      shareButton(context, call),
    );
  const approve = approves && context.button('Approve', ['approve', ref], { style: 'primary' });
  return present(
    approve || reviewButton(context, ref, 'Review', 'primary'),
    approve && forSession,
    context.button('Deny', ['deny', ref], { style: 'danger' }),
    shareButton(context, call),
    approve && reviewButton(context, ref, 'More'),
  );
}

const reviewLabelOf = ({ state }: CallSheet): string => (state === 'pending' ? 'Review' : 'Details');

const reviewButton = (context: ViewContext, ref: string, label = 'Review', style?: Button['style']): Button =>
  context.button(label, ['review', ref, 0], { style, opensDialog: true });

export function shareButton(
  context: ViewContext,
  { ref, state, home: { label } }: CallSheet,
): Button | undefined {
  const isOwn = label.level === 'private' && label.person === context.reader;
  return isOwn && state === 'pending' ? context.button('Share with approvers', ['share', ref]) : undefined;
}

/** A short message that points at a call's card. */
export function reminderOf(context: ViewContext, call: CallSheet): View {
  if (call.state !== 'pending')
    return { title: titleOf(context, call), blocks: [aside('This no longer needs an answer.')] };
  const title = `Still waiting: ${titleOf(context, call)}`;
  const head = effectOf(context, call);
  const foot = statusBlocks(context, call);
  const question = call.kind === 'question' && readQuestion(context, call)?.question;
  const body = present(question && text(excerpt(question, 200)));
  const open =
    (question && answerButton(context, call)) || reviewButton(context, call.ref, 'Review', 'primary');
  return {
    title,
    preview: previewOf(title, head, body, foot),
    blocks: present(...head, ...body, ...foot, buttons(open)),
  };
}
