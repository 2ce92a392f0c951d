import { noteReviewed } from '../../operations/calls/answer.ts';
import { type CallOutline, type CallSheet, sheetsOfCalls } from '../../operations/sheets/call.ts';
import { waitingFor } from '../../operations/sheets/work.ts';
import { Problem } from '../../wire/problems.ts';
import type { ActionHandler, Visit } from '../feature.ts';
import { fits, less, type Room, sizeOf } from '../layout/pages.ts';
import { aside, buttons, counted, DIVIDER, present, sentence, text } from '../layout/words.ts';
import type { Pen } from '../pen.ts';
import type { Reply } from '../platform.ts';
import { type Block, type Button, ROOM } from '../view.ts';
import { voteAs } from './answers.ts';
import { bodyOf } from './body.ts';
import { awaitsApprovalOf, reviewButton } from './card.ts';
import { effectOf, quorumOf, titleOf } from './wording.ts';

const MOST_ON_A_PAGE = 10;
const PAGE = less(ROOM.dialog, { weight: 500, blocks: 5 });
const ONE_CALL: Room = { weight: 2_000, blocks: 14 };

/** Sorts as calls are listed, so a page starts after a call however many have been answered since. */
const cursorOf = ({ createdAt, ref }: CallOutline): string => `${createdAt}-${ref}`;

/** What waits for the person, from one agent or from all, a page at a time. */
export const batch: ActionHandler = (visit, [agent = '', after = '']) => pageAfter(visit, agent, after);

/** Covers exactly the calls whose refs were signed into the button, which are those that its page showed whole. */
export const approveThese: ActionHandler = async (visit, [agent = '', after = '', ...refs]) => {
  const outcomes = await Promise.allSettled(refs.map((ref) => voteAs(visit, ref, 'approve')));
  const refusals = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason] : []));
  for (const refusal of refusals) if (!(refusal instanceof Problem)) throw refusal;
  const left =
    refusals.length > 0 ? ` ${counted(refusals.length, 'was', 'were')} not: ${refusals[0].message}` : '';
  return pageAfter(
    visit,
    agent,
    after,
    `You approved ${counted(refs.length - refusals.length, 'call')}.${left}`,
  );
};

export const denyOne: ActionHandler = async (visit, [agent = '', after = '', ref = '']) => {
  await voteAs(visit, ref, 'deny');
  return pageAfter(visit, agent, after, 'You denied 1 call.');
};

async function pageAfter(visit: Visit, agent: string, after: string, done?: string): Promise<Reply> {
  const pen = visit.privately();
  const waiting = await waitingFor(visit.core, visit.person, agent || undefined);
  const ahead = waiting.filter((call) => cursorOf(call) > after);
  const blocks: Block[] = [];
  const listed: CallSheet[] = [];
  const whole: CallSheet[] = [];
  for (const call of await sheetsOfCalls(visit.core, ahead.slice(0, MOST_ON_A_PAGE))) {
    const entry = entryOf(
      pen,
      call,
      pen.button('Deny', ['deny-one', agent, after, call.ref], { style: 'danger' }),
    );
    if (!fits(sizeOf([...blocks, ...entry.blocks]), PAGE)) break;
    blocks.push(...entry.blocks);
    listed.push(call);
    if (entry.whole) whole.push(call);
  }
  if (whole.length > 0) await noteReviewed(visit.core, visit.person, whole);

  const last = listed.at(-1);
  const next = last ? cursorOf(last) : after;
  const skipped = waiting.length - ahead.length;
  const count = last
    ? `${skipped + 1} to ${skipped + listed.length} of ${waiting.length}, oldest first.`
    : 'Nothing more waits for you.';
  const controls = buttons(
    whole.length > 0 &&
      pen.button('Approve these', ['approve-these', agent, next, ...whole.map(({ ref }) => ref)], {
        style: 'primary',
      }),
    listed.length < ahead.length && pen.button('Next', ['batch', agent, next]),
    skipped > 0 && pen.button('Back to the first', ['batch', agent]),
  );
  const covers =
    whole.length > 0 &&
    aside(`“Approve these” covers the ${counted(whole.length, 'call')} shown whole on this page.`);
  return {
    kind: 'dialog',
    view: {
      title: 'Waiting for you',
      blocks: present(done && text({ bold: done }), aside(count), ...blocks, covers, controls),
    },
  };
}

function entryOf(pen: Pen, call: CallSheet, deny: Button): { blocks: Block[]; whole: boolean } {
  // What is destructive or was edited is read on its own.
  const plain = call.action !== 'destructive' && !call.replaces && awaitsApprovalOf(call, pen.reader ?? '');
  const body = plain ? bodyOf(pen, call, ONE_CALL) : undefined;
  const whole = body !== undefined && body.lacks === undefined;
  return {
    whole,
    blocks: present(
      text({ bold: titleOf(call) }),
      ...effectOf(call),
      ...(whole ? body.blocks : []),
      aside(
        whole
          ? `Why it asks: ${sentence(call.reason)}${quorumOf(call)}`
          : 'This one needs a Review of its own.',
      ),
      buttons(reviewButton(pen, call.ref), deny),
      DIVIDER,
    ),
  };
}
