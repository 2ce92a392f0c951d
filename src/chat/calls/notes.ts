import type { CallSheet, NoteSheet } from '../../operations/sheets/call.ts';
import { isolated } from '../layout/direction.ts';
import { blocksOfValue } from '../layout/values.ts';
import { aside, labelled, listed, present } from '../layout/words.ts';
import type { Block, Input } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { LONGEST_INPUT } from './edit-fields.ts';

const MOST_ON_A_CARD = 3;
const LONGEST_ON_A_CARD = 300;
const BUTTONS = { approve: 'Approve', deny: 'Deny', edit: 'Edit' };

export const noteInput = (agent: string, typed: string | undefined): Input => ({
  type: 'input',
  id: 'note',
  label: `Note for ${agent}`,
  multiline: true,
  initial: typed?.slice(0, LONGEST_INPUT).toWellFormed(),
});

const captionOf = ({ person, decision, earlier }: NoteSheet): string =>
  `${person ? `Note from ${person}, with ${BUTTONS[decision]}` : 'Note from an approver'}${earlier ? ' on the earlier call' : ''}`;

/** Every note, whole, for a Review's pages. */
export const wholeNotes = (context: ViewContext, { notes }: CallSheet): Block[] =>
  notes.flatMap((note) => {
    const written = context.read(note.text);
    return written === undefined ? [] : blocksOfValue(captionOf(note), written);
  });

/** The latest notes in brief. Unless that is `whole`, the card leads to Review, so that nobody approves past one. */
export function notesOnCard(context: ViewContext, { notes }: CallSheet): { blocks: Block[]; whole: boolean } {
  const shown = notes.slice(-MOST_ON_A_CARD).flatMap((note) => {
    const brief = context.excerpt(note.text, LONGEST_ON_A_CARD);
    return brief === undefined ? [] : { note, brief };
  });
  const others = notes.filter((one) => !shown.some(({ note }) => note === one));
  const authors = [...new Set(others.map(({ person }) => person ?? 'an approver'))];
  return {
    whole:
      others.length === 0 &&
      shown.every(
        ({ note, brief }) => brief === isolated(context.read(note.text) ?? '') && !context.masks(note.text),
      ),
    blocks: present(
      others.length > 0 &&
        aside(`Not shown here: ${others.length === 1 ? 'a note' : 'notes'} from ${listed(authors)}.`),
      ...shown.map(({ note, brief }) => labelled(captionOf(note), brief)),
    ),
  };
}
