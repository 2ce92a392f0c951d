import { MASK } from '../../audience/mask.ts';
import type { CallSheet } from '../../operations/sheets/call.ts';
import { less, sizeOf } from '../layout/pages.ts';
import { aside, buttons, present, text } from '../layout/words.ts';
import type { Pen } from '../pen.ts';
import { type Block, type Button, ROOM, type View } from '../view.ts';
import { bodyOf } from './body.ts';
import { notesOnCard } from './notes.ts';
import { previewOf } from './preview.ts';
import { effectOf, heldBack, standingOf, titleOf } from './wording.ts';

/** The remarks and buttons that are added after the body has taken its room. */
const RESERVED = { weight: 500, blocks: 5 };

/** A call's card. It has Approve only when it shows the whole call and its notes. */
export function cardOf(pen: Pen, call: CallSheet): View {
  const head = effectOf(call);
  const notes = notesOnCard(pen, call);
  const foot = [...notes.blocks, ...standingOf(pen, call)];
  const title = titleOf(pen, call);
  const body = bodyOf(pen, call, less(less(ROOM.message, RESERVED), sizeOf([text(title), ...head, ...foot])));
  const whole = body.lacks === undefined;
  const remarks = present(
    body.lacks === 'permission' && heldBack(pen, call),
    body.lacks === 'secret' && aside(`Only ${reviewLabelOf(call)} shows what is behind ${MASK}.`),
    body.lacks === 'room' && aside('The call is too long to show whole here.'),
    whole && lacksPlan(pen, call) && NO_PLAN,
  );
  return {
    title,
    preview: previewOf(title, head, body.blocks, [...remarks, ...foot]),
    blocks: present(
      ...head,
      ...body.blocks,
      ...remarks,
      ...foot,
      buttons(...buttonsOf(pen, call, whole && notes.whole)),
    ),
  };
}

export const NO_PLAN: Block = text(
  { bold: 'No plan was given. ' },
  'Nothing but the arguments says what would change.',
);

export const lacksPlan = (pen: Pen, call: CallSheet): boolean =>
  call.action === 'destructive' && !call.parts().some((part) => pen.read(part)?.kind === 'plan');

/** Whether this person's Approve would change anything. */
export function awaitsApprovalOf(
  { state, eligible, votes, approvals, ask }: CallSheet,
  person: string,
): boolean {
  const isCounted = votes.some((vote) => vote.person === person) && approvals < (ask?.quorum ?? 0);
  return state === 'pending' && eligible.includes(person) && !isCounted;
}

function buttonsOf(pen: Pen, call: CallSheet, whole: boolean): Button[] {
  const { ref, state } = call;
  if (state !== 'pending') {
    return present(
      call.inDoubt &&
        pen.button('Record outcome', ['settle-form', ref], { style: 'primary', opensDialog: true }),
      !whole && reviewButton(pen, ref, reviewLabelOf(call)),
    );
  }
  const mayApprove = pen.reader === undefined || awaitsApprovalOf(call, pen.reader);
  const approve = whole && mayApprove && pen.button('Approve', ['approve', ref], { style: 'primary' });
  return present(
    approve || reviewButton(pen, ref, 'Review', 'primary'),
    pen.button('Deny', ['deny', ref], { style: 'danger' }),
    shareButton(pen, call),
    approve && reviewButton(pen, ref, 'More'),
  );
}

const reviewLabelOf = ({ state }: CallSheet): string =>
  state === 'pending' || state === 'handed_off' ? 'Review' : 'Details';

const reviewButton = (pen: Pen, ref: string, label = 'Review', style?: Button['style']): Button =>
  pen.button(label, ['review', ref, 0], { style, opensDialog: true });

export function shareButton(pen: Pen, { ref, state, home: { label } }: CallSheet): Button | undefined {
  const isOwn = label.level === 'private' && label.person === pen.reader;
  return isOwn && state === 'pending' ? pen.button('Share with approvers', ['share', ref]) : undefined;
}

/** A short message that points at a call's card. */
export function reminderOf(pen: Pen, call: CallSheet): View {
  if (call.state !== 'pending')
    return { title: titleOf(pen, call), blocks: [aside('This no longer needs an answer.')] };
  const title = `Still waiting: ${titleOf(pen, call)}`;
  const head = effectOf(call);
  const foot = standingOf(pen, call);
  return {
    title,
    preview: previewOf(title, head, [], foot),
    blocks: present(...head, ...foot, buttons(reviewButton(pen, call.ref, 'Review', 'primary'))),
  };
}
