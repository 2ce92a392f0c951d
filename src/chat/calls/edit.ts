import { editCall } from '../../operations/calls/edit.ts';
import { type CallSheet, callSheet } from '../../operations/sheets/call.ts';
import type { Objection } from '../../rules/calls/edit.ts';
import { Problem } from '../../wire/problems.ts';
import type { ActionHandler, Visit } from '../feature.ts';
import { less, sizeOf } from '../layout/pages.ts';
import { aside, buttons, listed, present, sentence, text } from '../layout/words.ts';
import type { Reply } from '../platform.ts';
import { type Block, ROOM } from '../view.ts';
import { excerpt, type ViewContext } from '../view-context.ts';
import { answered, voterOf } from './answers.ts';
import { fieldsOf, LONGEST_INPUT, labelOf } from './edit-fields.ts';
import { readForm } from './edit-typed.ts';
import { noteInput } from './notes.ts';
import { readableCall, review } from './review.ts';
import { titleOf } from './wording.ts';

const MOST_FAULTS = 4;
/** Leaves room for the words around the inputs, and for inputs that come back longer than they went out. */
const FOR_WORDS = { weight: 3_000, blocks: 40 };
const FOR_GROWTH = { weight: 2_000, blocks: 0 };

interface Form extends ReturnType<typeof fieldsOf> {
  context: ViewContext;
  call: CallSheet;
  /** The last page of the Review that it was opened from. */
  page: string;
  /** The bookmark of the list that the Review was opened from. */
  list: string;
}

async function formFor(visit: Visit, [ref = '', page = '', list = '']: string[]): Promise<Form> {
  const call = await readableCall(visit, ref);
  if (call.state !== 'pending' || call.kind !== 'approval' || !call.tool)
    throw new Problem(call.state, 'This call no longer waits for an answer, so it cannot be edited.');
  if (!call.eligible.includes(visit.person))
    throw new Problem('forbidden', 'Only someone who may answer this call can edit it.');
  const context = visit.privately();
  const args = new Map<string, unknown>();
  for (const written of call.parts()) {
    const part = context.read(written);
    if (!part) throw new Problem('forbidden', 'Only someone who may read the whole call can edit it.');
    if (part.kind === 'argument' || part.kind === 'resource') args.set(part.name, part.value);
  }
  return {
    context,
    call,
    page,
    list,
    ...fieldsOf(call.tool.argsSchema, args, less(less(ROOM.dialog, FOR_WORDS), FOR_GROWTH)),
  };
}

export const editForm: ActionHandler = async (visit, params, { note }) =>
  viewOf(await formFor(visit, params), note);

export const edit: ActionHandler = async (visit, params, inputs) => {
  const form = await formFor(visit, params);
  const { context, call } = form;
  const { note } = inputs;
  const { edits, faults } = readForm(form.fields, inputs);
  if (faults.length > 0) return viewOf(form, note, faults, inputs);
  if (edits.size === 0) return viewOf(form, note, ['You changed nothing.'], inputs);
  try {
    const { person } = voterOf(visit);
    const edited = await editCall(visit.core, call.ref, person, edits, note);
    if ('ref' in edited) return await landOn(visit, edited.ref, form.list);
    return viewOf(form, note, faultsOf(context.read(edited.objection)), inputs);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    // What was typed is kept, unless the call has ended meanwhile.
    return viewOf(await formFor(visit, params), note, [error.message], inputs);
  }
};

/** A stricter rule may ask other people, and then the editor may not even read the new call. */
async function landOn(visit: Visit, ref: string, list: string): Promise<Reply> {
  const call = await callSheet(visit.core, ref, true);
  if (call?.insiders.includes(visit.person)) return review(visit, [ref, '0', list], {});
  return answered(
    visit,
    `Your edit is saved. The new call waits for ${listed(call?.ask?.approvers ?? [])}.`,
    list,
  );
}

function faultsOf(objection: Objection | undefined): string[] {
  const { reason = '', errors = [] } = objection ?? {};
  const inArguments = errors.filter(({ path }) => path.startsWith('/args'));
  if (inArguments.length === 0) return [`It would be denied: ${sentence(reason)}`];
  return inArguments.map(({ path, message }) =>
    sentence(`${path.slice('/args/'.length) || 'The call'} ${message}`),
  );
}

/** A note that was typed in Review comes along, and is saved with the edit. */
function viewOf(
  form: Form,
  note: string | undefined,
  faults: string[] = [],
  typed?: Record<string, string>,
): Reply {
  const { context, call, page, list, fields, kept } = form;
  const { inputs, reset } = typed
    ? refilled(form, typed)
    : { inputs: fields.map(({ input }) => input), reset: [] };
  const blocks = present<Block>(
    text({ bold: titleOf(context, call) }),
    faults.length > 0 && text({ bold: 'Not saved. The call is as it was.' }),
    ...faults.slice(0, MOST_FAULTS).map((fault) => text(excerpt(fault, 200))),
    reset.length > 0 &&
      text(`What you typed was too long to bring back, so these start again: ${listed(reset)}`),
    ...inputs,
    kept.length > 0 &&
      text(`Kept unchanged, because they do not fit in this form: ${listed(kept.map(labelOf))}`),
    note && fields.length > 0 && noteInput(call.agent, note),
    aside(
      fields.length > 0
        ? 'Saving runs nothing. It puts a new call in this one’s place, for you to review and approve.'
        : 'There is nothing here that can be edited.',
    ),
    buttons(context.button('Back', ['review', call.ref, page, list])),
  );
  const submit =
    fields.length > 0 ? context.button('Save and review', ['edit', call.ref, page, list]) : undefined;
  return { kind: 'dialog', view: { title: 'Edit', blocks, submit } };
}

/** The inputs with what was typed in them. None is ever cut short, since the rest would pass for an edit. */
function refilled({ fields, left }: Form, typed: Record<string, string>) {
  let spare = left.weight + FOR_GROWTH.weight;
  const reset: string[] = [];
  const inputs = fields.map(({ input }) => {
    const filled = { ...input, initial: typed[input.id] ?? '' };
    const growth = sizeOf([filled]).weight - sizeOf([input]).weight;
    if (filled.initial.length > LONGEST_INPUT || growth > spare) {
      reset.push(input.label);
      return input;
    }
    spare -= growth;
    return filled;
  });
  return { inputs, reset };
}
