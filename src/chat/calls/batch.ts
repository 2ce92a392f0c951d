import { noteReviewed } from '../../operations/calls/answer.ts';
import { type CallSheet, callSheet, sheetsOfCalls } from '../../operations/sheets/call.ts';
import { type CallGroup, firstCallsIn } from '../../operations/sheets/call-groups.ts';
import { countWaiting, newestWaiting, waitingFor, waitsFor } from '../../operations/sheets/waiting.ts';
import { countOf, cursorOf } from '../../rules/groups.ts';
import { LIMITS } from '../../wire/primitives.ts';
import type { ActionHandler, Visit } from '../feature.ts';
import { bookmarkOf } from '../layout/lists.ts';
import { fits, less, type Room, sizeOf } from '../layout/pages.ts';
import { aside, buttons, counted, DIVIDER, present, sentence, text } from '../layout/words.ts';
import type { Reply } from '../platform.ts';
import { answerButton, declineButton, readQuestion, wordsOfQuestion } from '../questions/card.ts';
import { type Block, type Button, ROOM } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { voteOnEach } from './answers.ts';
import { bodyOf } from './body.ts';
import { budgetLeft } from './budget.ts';
import { handoffButtons } from './handoff.ts';
import { effectOf, onHold, quorumOf, titleOf, twinNews } from './wording.ts';

export const BATCH_TITLE = 'Waiting for you';
/** All that one agent can have waiting. It is as many as one press can deny while its person waits. */
export const MOST_DENIED = LIMITS.pendingCalls;
const MOST_ON_A_PAGE = 10;
/** Leaves room for the words at the foot, and for buttons that each name the whole page. */
const PAGE = less(ROOM.dialog, { weight: 2_500, blocks: 6 });
const ONE_CALL: Room = { weight: 2_000, blocks: 14 };

/**
 * A page as it was first drawn. Its buttons carry it, so it comes back with the same rows in the same places
 * whatever has been answered or has arrived. `agent` is empty for all agents, and `newest` is the cursor of the
 * last call that waited then.
 */
type Page = [agent: string, newest: string, ...refs: string[]];

/** What waits for the person, from one agent or from all, a page at a time. */
export const batch: ActionHandler = async (visit, [agent = '', after = '']) => {
  const waiting = await waitingFor(visit.core, visit.person, agent || undefined);
  const from = (cursor: string) => firstCallsIn(visit.core, waiting, { after: cursor }, MOST_ON_A_PAGE);
  const ahead = await from(after);
  const next = ahead.length > 0 ? ahead : await from('');
  const context = visit.privately();
  const calls: CallSheet[] = [];
  let left = PAGE;
  for (const call of await sheetsOfCalls(visit.core, next)) {
    const size = sizeOf(rowOf(context, call, [agent, '']).blocks);
    if (!fits(size, left)) break;
    left = less(left, size);
    calls.push(call);
  }
  const newest = await newestWaiting(visit.core, waiting);
  return viewOf(visit, [agent, newest, ...calls.map(({ ref }) => ref)], calls, waiting);
};

export const samePage: ActionHandler = (visit, page) => redraw(visit, page);

/** Covers exactly the calls whose refs were signed into the button, which are those that its page showed whole. */
export const approveThese: ActionHandler = async (visit, [covered = '', ...page]) =>
  redraw(visit, page, await voteOnEach(visit, covered.split('.'), 'approve'));

export const denyOne: ActionHandler = async (visit, [ref = '', ...page]) =>
  redraw(visit, page, await voteOnEach(visit, [ref], 'deny'));

async function redraw(visit: Visit, [agent = '', newest = '', ...refs]: string[], done?: string) {
  const { core, person } = visit;
  const [calls, waiting] = await Promise.all([
    Promise.all(refs.map((ref) => callSheet(core, ref))),
    waitingFor(core, person, agent || undefined),
  ]);
  return viewOf(visit, [agent, newest, ...refs], present(...calls), waiting, done);
}

async function viewOf(
  visit: Visit,
  page: Page,
  calls: CallSheet[],
  waiting: CallGroup[],
  done?: string,
): Promise<Reply> {
  const context = visit.privately();
  const [agent, newest] = page;
  const rows = calls.map((call) => rowOf(context, call, page));
  const covered = calls.filter((_, index) => rows[index]?.covered);
  if (covered.length > 0) await noteReviewed(visit.core, visit.person, covered);

  const last = calls.map(cursorOf).at(-1) ?? '';
  const total = countOf(waiting);
  const [soFar, newer] = await Promise.all([
    countWaiting(visit.core, waiting, { upTo: last }),
    countWaiting(visit.core, waiting, { after: newest }),
  ]);
  const earlier = soFar - calls.filter((call) => waitsFor(call, visit.person)).length;
  const later = total - soFar;
  const rest = total - newer;
  const foot = present(
    earlier > 0 && `${counted(earlier, 'call waits', 'calls wait')} before this page.`,
    later > 0 && `${counted(later, 'call waits', 'calls wait')} after this page.`,
    covered.length > 0 && `“Approve these” covers the ${counted(covered.length, 'call')} shown whole here.`,
    rest > 0 &&
      `“Deny the rest” covers ${rest > MOST_DENIED ? 'the oldest ' : ''}${counted(Math.min(rest, MOST_DENIED), 'call')}, and asks first.`,
  );
  const refs = covered.map(({ ref }) => ref).join('.');
  return {
    kind: 'dialog',
    view: {
      title: BATCH_TITLE,
      submit: later > 0 ? context.button('Next', ['batch', agent, last]) : undefined,
      refresh: context.button('Refresh', ['batch-page', ...page]),
      // Above the rows there is one short line and never more, so that they stay where they are.
      blocks: present(
        aside(
          total > 0
            ? `${counted(total, 'call waits', 'calls wait')}, oldest first.`
            : 'Nothing more waits for you.',
        ),
        ...rows.flatMap(({ blocks }) => blocks),
        done && text({ bold: done }),
        foot.length > 0 && aside(foot.join(' ')),
        buttons(
          covered.length > 0 &&
            context.button('Approve these', ['approve-these', refs, ...page], { style: 'primary' }),
        ),
        buttons(
          rest > 0 && context.button('Deny the rest', ['deny-rest-form', ...page], { style: 'danger' }),
          earlier > 0 && context.button('Back to the first', ['batch', agent]),
        ),
      ),
    },
  };
}

/** An answered call keeps its row, with all but the buttons. */
function rowOf(context: ViewContext, call: CallSheet, page: Page): { blocks: Block[]; covered: boolean } {
  if (call.kind !== 'approval') return { covered: false, blocks: rowOfRequest(context, call, page) };
  const { ref, state, action, replaces, notes, eligible } = call;
  const reader = context.reader ?? '';
  // What is destructive, was edited or has a note is read on its own.
  const plain = action !== 'destructive' && !replaces && notes.length === 0 && eligible.includes(reader);
  const body = plain ? bodyOf(context, call, ONE_CALL) : undefined;
  const whole = body !== undefined && body.lacks === undefined;
  const pending = state === 'pending';
  const waits = pending && !call.votes.some(({ person }) => person === reader);
  const why = whole ? `Why it asks: ${sentence(call.reason)}` : 'This one needs a Review of its own.';
  const answered = pending ? 'Your approval is counted.' : 'It no longer waits for an answer.';
  return {
    covered: whole && waits,
    blocks: present(
      text({ bold: titleOf(context, call) }),
      ...effectOf(context, call),
      ...(whole ? body.blocks : []),
      aside(`${waits ? why : answered}${pending ? quorumOf(call) : ''}`),
      budgetLeft(context, call),
      twinNews(call),
      onHold(call),
      buttons(
        reviewButton(context, call, page),
        waits && context.button('Deny', ['deny-one', ref, ...page], { style: 'danger' }),
      ),
      DIVIDER,
    ),
  };
}

/** A question or a hand-off says what is wanted, and leads straight to its form. */
function rowOfRequest(context: ViewContext, call: CallSheet, page: Page): Block[] {
  const list = bookmarkOf(['batch-page', ...page]);
  const question = call.kind === 'question' && readQuestion(context, call);
  const body = question ? wordsOfQuestion(question, ONE_CALL) : bodyOf(context, call, ONE_CALL);
  const isWhole = 'whole' in body ? body.whole : body.lacks === undefined;
  const pending = call.state === 'pending';
  const answers =
    call.kind === 'question'
      ? [answerButton(context, call, list), declineButton(context, call.ref, list)]
      : handoffButtons(context, call, list);
  return present(
    text({ bold: titleOf(context, call) }),
    ...effectOf(context, call),
    ...body.blocks,
    pending && isWhole ? buttons(...answers) : buttons(reviewButton(context, call, page)),
    DIVIDER,
  );
}

const reviewButton = (context: ViewContext, { ref, state }: CallSheet, page: Page): Button =>
  context.button(state === 'pending' ? 'Review' : 'Details', [
    'review',
    ref,
    0,
    bookmarkOf(['batch-page', ...page]),
  ]);
