import { maySee } from '../../audience/audience.ts';
import { noteReviewed } from '../../operations/calls/answer.ts';
import { type CallSheet, callSheet } from '../../operations/sheets/call.ts';
import { offerTo } from '../../operations/sheets/grant.ts';
import { mayStop } from '../../rules/rights.ts';
import { Problem } from '../../wire/problems.ts';
import type { ActionHandler, Visit } from '../feature.ts';
import { backToList } from '../layout/lists.ts';
import { less, paginate } from '../layout/pages.ts';
import { blocksOfValue } from '../layout/values.ts';
import { aside, buttons, labelled, present, text } from '../layout/words.ts';
import { answerButton, declineButton } from '../questions/card.ts';
import { type Block, ROOM, type View } from '../view.ts';
import { excerpt, type ViewContext } from '../view-context.ts';
import { bodyOf } from './body.ts';
import { awaitsApprovalOf, lacksPlan, NO_PLAN, shareButton } from './card.ts';
import { handoffButtons } from './handoff.ts';
import { noteInput, wholeNotes } from './notes.ts';
import { sessionOffer } from './session.ts';
import { effectOf, statusBlocks, titleOf } from './wording.ts';

/** Fixed, so that a page holds the same part of the call however its heading and footing change. */
const PAGE = less(ROOM.dialog, { weight: 4_000, blocks: 20 });

/** The call, for someone who may read all of it. Anyone else is told why not, and learns nothing. */
export async function readableCall({ core, person, privately }: Visit, ref: string): Promise<CallSheet> {
  const call = await callSheet(core, ref);
  if (!call || (call.home.label.level === 'private' && !maySee(privately().audience, call.home.label, []))) {
    throw new Problem('not_found', 'There is no such call.');
  }
  if (call.home.label.level !== 'private' && !call.insiders.includes(person)) {
    throw new Problem('forbidden', 'You are not an approver of this call, so you cannot open it.');
  }
  return call;
}

/** Each page's Next is drawn only on the page before, and Approve, Edit and a grant only on the last. */
export const review: ActionHandler = async (visit, [ref = '', number, list], inputs) => {
  const { core, person } = visit;
  const call = await readableCall(visit, ref);
  const context = visit.privately();
  const { pages, whole } = pagesOf(context, call);
  const page = Math.min(Number(number), pages.length - 1);
  await noteReviewed(core, person, [call], { page: page + 1, of: pages.length });
  const grantable = (await offerTo(core, person, ref)).covers.length > 0;
  const place = { page, of: pages.length, whole, grantable, list };
  return { kind: 'dialog', view: pageOf(context, call, pages[page] ?? [], place, inputs.note) };
};

export function pagesOf(context: ViewContext, call: CallSheet): { pages: Block[][]; whole: boolean } {
  const { blocks, lacks } = bodyOf(context, call);
  const result = context.read(call.result);
  const pages = paginate(
    [...blocks, ...wholeNotes(context, call), ...(result ? blocksOfValue('Its result', result) : [])],
    PAGE,
  );
  return { pages, whole: lacks === undefined };
}

interface Place {
  page: number;
  of: number;
  whole: boolean;
  grantable: boolean;
  /** The bookmark of the list that it was opened from. */
  list?: string | undefined;
}

export function pageOf(
  context: ViewContext,
  call: CallSheet,
  body: Block[],
  { page, of, whole, grantable, list = '' }: Place,
  note: string | undefined,
): View {
  const { ref, agent } = call;
  const isLast = page === of - 1;
  const pending = call.state === 'pending';
  const approvable = pending && call.kind === 'approval';
  const mayAnswer = approvable && whole && isLast && call.eligible.includes(context.reader ?? '');
  const mayApprove = mayAnswer && awaitsApprovalOf(call, context.reader ?? '');
  const offer = mayApprove && grantable ? sessionOffer(context, call, list) : undefined;
  const toPage = (label: string, to: number) => context.button(label, ['review', ref, to, list]);
  const next = isLast ? undefined : toPage('Next', page + 1);
  const submit =
    next ??
    (mayApprove
      ? context.button('Approve', ['approve', ref, list], { style: 'primary' })
      : shareButton(context, call));
  return {
    title: of > 1 ? `Review, page ${page + 1} of ${of}` : 'Review',
    submit,
    refresh: toPage('Refresh', page),
    blocks: present<Block>(
      text({ bold: titleOf(context, call) }),
      ...(page === 0 ? [...effectOf(context, call), ...providersWords(call)] : []),
      ...body,
      !isLast && approvable && aside('Approve is on the last page.'),
      isLast && lacksPlan(context, call) && NO_PLAN,
      ...(isLast ? statusBlocks(context, call) : []),
      ...(offer?.blocks ?? []),
      approvable && submit && noteInput(agent, note),
      buttons(offer?.button),
      buttons(
        page > 0 && toPage('Back', page - 1),
        backToList(context, list),
        mayAnswer && context.button('Edit', ['edit-form', ref, page, list]),
        mayApprove && grantable && context.button('Allow more like it', ['grant-form', ref, page, list]),
        call.inDoubt && context.button('Record outcome', ['settle-form', ref, list]),
      ),
      buttons(
        ...(pending && call.kind === 'handoff' ? handoffButtons(context, call, list) : []),
        ...(pending && call.kind === 'question'
          ? [answerButton(context, call, list), declineButton(context, ref, list)]
          : []),
        approvable && context.button('Deny', ['deny', ref, list], { style: 'danger' }),
        pending && submit?.label !== 'Share with approvers' && shareButton(context, call),
        pending &&
          !call.hold &&
          mayStop(context.rulebook, context.reader ?? '', { agents: [agent] }) &&
          context.button(`Pause ${agent}`, ['pause', 'agent', agent]),
      ),
    ),
  };
}

/** An MCP server describes its own tools. That is shown as its claim, and decides nothing. */
function providersWords({ tool }: CallSheet): Block[] {
  if (!tool?.server) return [];
  const hints = Object.entries(tool.annotations ?? {}).map(
    ([name, value]) => `${name}: ${JSON.stringify(value)}`,
  );
  return present(
    tool.description && labelled(`${tool.server} says`, excerpt(tool.description, 400)),
    hints.length > 0 && aside(`Its own hints, which nobody has checked: ${excerpt(hints.join(', '), 200)}`),
  );
}
