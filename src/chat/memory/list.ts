import { countMemories, type MemorySheet, memorySheets } from '../../operations/sheets/memory.ts';
import type { Visit } from '../feature.ts';
import { aside, buttons, DIVIDER, present, text } from '../layout/words.ts';
import type { Block, Input, View } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { provenanceOf } from './wording.ts';

/** Few enough that a page fits a message, which is how Teams answers in a personal chat. */
const ON_A_PAGE = 4;
const LONGEST_ENTRY = 250;
export const MEMORIES_TITLE = 'What agents remember';
export const OPENS = { opensDialog: true };

/** Where the person is in their memories. Each button carries it, so that they come back to the same page. */
export type Bookmark = [list: string, page: string];

export const FIRST: Bookmark = ['all', '0'];

const EMPTY: Record<string, string> = {
  all: 'No agent remembers anything of you here.',
  due: 'Nothing is due for review.',
  search: 'Nothing has all those words.',
};

/** A page of what is remembered of the person. `done` says what they have just changed. */
export async function listView(
  { core, person, privately }: Visit,
  [list, wanted]: Bookmark,
  { query, done }: { query?: string | undefined; done?: string } = {},
): Promise<View> {
  const context = privately();
  const searching = list === 'search';
  const filter = { owner: person, due: list === 'due', query: searching ? query : undefined };
  const total = await countMemories(core, filter);
  const due = list === 'all' ? await countMemories(core, { owner: person, due: true }) : 0;
  const pages = Math.ceil(total / ON_A_PAGE);
  const page = Math.max(0, Math.min(Number(wanted), pages - 1));
  const memories = await memorySheets(core, filter, page * ON_A_PAGE, ON_A_PAGE);
  const go = (label: string, to: string, number = 0) =>
    context.button(label, ['memories', to, number], OPENS);
  // The words of a search cannot ride on a button, so its entries lead back to the whole list.
  const back: Bookmark = searching ? FIRST : [list, String(page)];
  const box: Input = {
    type: 'input',
    id: 'query',
    label: 'Words to look for',
    initial: query?.slice(0, 500),
  };

  return {
    title: list === 'due' ? 'Memories to review' : MEMORIES_TITLE,
    submit: searching ? context.button('Search', ['memories', 'search', 0]) : undefined,
    refresh: go('Refresh', list, page),
    blocks: present<Block>(
      done && text({ bold: done }),
      searching && box,
      total === 0 && text(EMPTY[list] ?? ''),
      ...memories.flatMap((memory) => [DIVIDER, ...entryOf(context, memory, back)]).slice(1),
      pages > 1 &&
        aside(`${page * ON_A_PAGE + 1} to ${page * ON_A_PAGE + memories.length} of ${total}, newest first.`),
      buttons(
        page > 0 && go('Back', list, page - 1),
        page + 1 < pages && go('Next', list, page + 1),
        due > 0 && go(`Review ${due} due`, 'due'),
        list === 'all' ? pages > 1 && go('Search', 'search') : go('All memories', 'all'),
      ),
    ),
  };
}

function entryOf(context: ViewContext, memory: MemorySheet, back: Bookmark): Block[] {
  const act = (label: string, verb: string, style?: 'danger') =>
    context.button(label, [verb, memory.ref, ...back], { ...OPENS, style });
  const isCut = context.masks(memory.text) || (context.read(memory.text)?.length ?? 0) > LONGEST_ENTRY;
  return present(
    text(context.excerpt(memory.text, LONGEST_ENTRY) ?? ''),
    provenanceOf(context, memory),
    buttons(
      act('Correct', 'memory-correct-form'),
      !memory.sensitive && act('Share', 'memory-share-form'),
      act('Confirm', 'memory-confirm'),
      act('Forget', 'memory-forget', 'danger'),
      isCut && act('Read all', 'memory-read'),
    ),
  );
}
