import type { ActionHandler } from '../feature.ts';
import { less, paginate } from '../layout/pages.ts';
import { buttons, present, text } from '../layout/words.ts';
import { ROOM } from '../view.ts';
import { bodyOf } from './body.ts';
import { noteInput } from './notes.ts';
import { readableCall } from './review.ts';
import { titleOf } from './wording.ts';

const PAGE = less(ROOM.dialog, { weight: 4_000, blocks: 20 });

/** The call with no diff and nothing decoded. It decides nothing, and leads back to Review's first page. */
export const fullText: ActionHandler = async (visit, [ref = '', number], { note }) => {
  const call = await readableCall(visit, ref);
  const context = visit.privately();
  const pages = paginate(bodyOf(context, call, undefined, true).blocks, PAGE);
  const page = Math.min(Number(number), pages.length - 1);
  const toPage = (label: string, to: number) => context.button(label, ['full-text', ref, to]);
  const review = context.button('Review', ['review', ref, 0]);
  const isLast = page === pages.length - 1;
  return {
    kind: 'dialog',
    view: {
      title: pages.length > 1 ? `Full text, ${page + 1} of ${pages.length}` : 'Full text',
      submit: isLast ? review : toPage('Next', page + 1),
      blocks: present(
        text({ bold: titleOf(context, call) }),
        ...(pages[page] ?? []),
        note && noteInput(call.agent, note),
        buttons(page > 0 && toPage('Back', page - 1), !isLast && review),
      ),
    },
  };
};
