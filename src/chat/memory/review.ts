import { keyOf } from '../../audience/label.ts';
import { fromVisible, visibleProse } from '../../audience/visible.ts';
import { confirmMemory, correctMemory, forgetMemory, shareMemory } from '../../operations/memory/review.ts';
import { memorySheet } from '../../operations/sheets/memory.ts';
import { MAX_WORDS_LENGTH } from '../../wire/tasks.ts';
import type { ActionHandler, Visit } from '../feature.ts';
import { backToList, bookmarkOf, doneInList } from '../layout/lists.ts';
import { less, paginate } from '../layout/pages.ts';
import { asProse } from '../layout/shown.ts';
import { aside, buttons, labelled, present, text } from '../layout/words.ts';
import type { Reply } from '../platform.ts';
import { type Block, ROOM } from '../view.ts';
import { type Bookmark, listView, MEMORIES_TITLE } from './list.ts';
import { provenanceOf, scopeOf } from './wording.ts';

const PAGE = less(ROOM.dialog, { weight: 3_000, blocks: 10 });

/** A press on one memory, as the handlers below get it. */
interface Visited extends Visit {
  ref: string;
  back: Bookmark;
  page: number;
  inputs: Record<string, string>;
}

const on =
  (handle: (visited: Visited) => Promise<Reply>): ActionHandler =>
  (visit, [ref = '', list = '', listPage = '', page = '0'], inputs) =>
    handle({ ...visit, ref, back: [list, listPage], page: Number(page), inputs });

const done = ({ privately, back }: Visited, words: string): Reply =>
  doneInList(privately(), MEMORIES_TITLE, words, bookmarkOf(['memories', ...back]));

const saved = async (visited: Visited, words: string): Promise<Reply> => ({
  kind: 'dialog',
  view: await listView(visited, visited.back, { done: words }),
});

async function open({ core, person, privately, ref, back }: Visited) {
  const context = privately();
  const memory = await memorySheet(core, person, ref);
  const said = context.read(memory.text) ?? '';
  return { context, memory, said, leave: backToList(context, bookmarkOf(['memories', ...back])) };
}

async function read(visited: Visited): Promise<Reply> {
  const { ref, back, page } = visited;
  const { context, memory, said, leave } = await open(visited);
  const pages = paginate([{ type: 'code', text: asProse(said) }], PAGE);
  const next = page + 1 < pages.length && context.button('Next', ['memory-read', ref, ...back, page + 1]);
  const blocks = present(...(pages[page] ?? []), provenanceOf(context, memory), buttons(next, leave));
  return { kind: 'dialog', view: { title: 'A memory', blocks } };
}

async function confirm(visited: Visited): Promise<Reply> {
  await confirmMemory(visited.core, visited.person, visited.ref);
  return done(visited, 'Confirmed.');
}

async function forget(visited: Visited): Promise<Reply> {
  await forgetMemory(visited.core, visited.person, visited.ref);
  return done(visited, 'Forgotten, with every earlier version.');
}

const editable = (said: string): string =>
  visibleProse(said).slice(0, MAX_WORDS_LENGTH).toWellFormed().trim();

async function correctForm(visited: Visited, problem?: string): Promise<Reply> {
  const { context, memory, said, leave } = await open(visited);
  const earlier = context.excerpt(memory.earlier, 400);
  const blocks = present<Block>(
    problem && text({ bold: problem }),
    {
      type: 'input',
      id: 'text',
      label: 'What is true?',
      initial: editable(said),
      multiline: true,
      required: true,
    },
    earlier && labelled('Before that it said', earlier),
    aside('Open tasks that read it are told, and their unclaimed approvals are asked for again.'),
    buttons(leave),
  );
  const submit = context.button('Save', ['memory-correct', visited.ref, ...visited.back]);
  return { kind: 'dialog', view: { title: 'Correct a memory', blocks, submit } };
}

async function correct(visited: Visited): Promise<Reply> {
  const { core, person, ref, inputs } = visited;
  const typed = inputs.text ?? '';
  if (typed === editable((await open(visited)).said)) return saved(visited, 'Nothing was changed.');
  const words = core.secrets.scrub(fromVisible(typed).replaceAll('\0', '').toWellFormed());
  if (words.trim() === '')
    return correctForm(visited, 'Say what is true. To remove it, go back and press Forget.');
  if (words.length > MAX_WORDS_LENGTH)
    return correctForm(visited, `Say it in at most ${MAX_WORDS_LENGTH} characters.`);
  await correctMemory(core, person, ref, words);
  return saved(visited, 'Corrected.');
}

async function shareForm(visited: Visited): Promise<Reply> {
  const { context, memory, said, leave } = await open(visited);
  const choices = memory.choices.map((label) => ({ label: scopeOf(label), value: keyOf(label) }));
  const initial = choices.find(({ value }) => value === keyOf(memory.label))?.value;
  const [shown = [], ...rest] = paginate([{ type: 'code', text: asProse(said) }], PAGE);
  const source = context.excerpt(memory.source, 500);
  const blocks = present<Block>(
    ...shown,
    rest.length > 0 && aside('It goes on. “Read all” in the list shows the rest.'),
    source && labelled('Source', source),
    { type: 'input', id: 'scope', label: 'Who may hear it?', choices, initial, required: true },
    aside(`${memory.agent} can then recall it for those readers. What it has already read stays read.`),
    buttons(leave),
  );
  const submit = context.button('Save', ['memory-share', visited.ref, ...visited.back]);
  return { kind: 'dialog', view: { title: 'Share a memory', blocks, submit } };
}

async function share(visited: Visited): Promise<Reply> {
  const { core, person, ref, inputs } = visited;
  if (!inputs.scope) return shareForm(visited);
  if (inputs.scope === keyOf((await open(visited)).memory.label))
    return saved(visited, 'Nothing was changed.');
  await shareMemory(core, person, ref, inputs.scope);
  return saved(visited, 'Saved.');
}

export const memoryActions = { 'memory-confirm': on(confirm), 'memory-forget': on(forget) };

export const memoryForms = {
  'memory-read': on(read),
  'memory-correct-form': on(correctForm),
  'memory-correct': on(correct),
  'memory-share-form': on(shareForm),
  'memory-share': on(share),
};
