import { answerQuestion } from '../../operations/calls/answer.ts';
import type { CallSheet } from '../../operations/sheets/call.ts';
import { faultsOfAnswer, formOf } from '../../rules/calls/question.ts';
import { found, Problem } from '../../wire/problems.ts';
import { answered, decline, waitingCall } from '../calls/answers.ts';
import { LONGEST_INPUT } from '../calls/edit-fields.ts';
import { readForm } from '../calls/edit-typed.ts';
import { titleOf } from '../calls/wording.ts';
import type { ActionHandler, Feature, Visit } from '../feature.ts';
import { backToList } from '../layout/lists.ts';
import { fits, less, sizeOf } from '../layout/pages.ts';
import { aside, buttons, present, sentence, text } from '../layout/words.ts';
import type { Reply } from '../platform.ts';
import { type Block, ROOM } from '../view.ts';
import { excerpt } from '../view-context.ts';
import { readQuestion, wordsOfQuestion } from './card.ts';
import { fieldsOfForm, withListsAsJson } from './fields.ts';

const MOST_FAULTS = 4;
const FOR_REMARKS = { weight: 2_000, blocks: 12 };
const ROOM_IN_FORM = less(ROOM.dialog, FOR_REMARKS);

async function open(visit: Visit, ref: string) {
  const call = await waitingCall(visit, ref);
  const context = visit.privately();
  const question = found(readQuestion(context, call), 'question');
  const { fields, kept, left } = fieldsOfForm(formOf(question), ROOM_IN_FORM);
  if (kept.length > 0) throw new Problem('too_large', 'This form is too large for chat. Press Don’t answer.');
  return { call, context, question, fields, left };
}

type Opened = Awaited<ReturnType<typeof open>>;

function readersOf({ agent, home: { label } }: CallSheet): string {
  if (label.level === 'private') return `Only you and ${agent} see`;
  return label.level === 'channel'
    ? `${agent} and everyone in ${label.channel} see`
    : `${agent} and its approvers see`;
}

function viewOf(opened: Opened, list: string, faults: string[] = [], typed?: Record<string, string>): Reply {
  const { call, context, question, fields, left } = opened;
  const words = wordsOfQuestion(question, left);
  const blank = fields.map(({ input, kind }) =>
    question.schema ? input : { ...input, label: 'Your answer', hint: undefined, multiline: kind === 'text' },
  );
  const filled = blank.map((input) => ({ ...input, initial: typed?.[input.id] ?? input.initial }));
  const isKept =
    filled.every(({ initial }) => initial.length <= LONGEST_INPUT) &&
    fits(sizeOf([...words.blocks, ...filled]), ROOM_IN_FORM);
  const blocks = present<Block>(
    text({ bold: titleOf(context, call) }),
    ...words.blocks,
    faults.length > 0 && text({ bold: 'Not sent.' }),
    ...faults.slice(0, MOST_FAULTS).map((fault) => text(excerpt(fault, 200))),
    ...(isKept ? filled : blank),
    aside(`${readersOf(call)} your answer. It permits nothing. Never put a secret in it.`),
    buttons(
      !words.whole && context.button('Read all', ['review', call.ref, 0, list]),
      backToList(context, list),
    ),
  );
  const submit = context.button('Send', ['answer', call.ref, list]);
  return { kind: 'dialog', view: { title: 'Answer', blocks, submit } };
}

const answerForm: ActionHandler = async (visit, [ref = '', list = '']) =>
  viewOf(await open(visit, ref), list);

const answer: ActionHandler = async (visit, [ref = '', list = ''], inputs) => {
  const opened = await open(visit, ref);
  const { question, fields } = opened;
  const { edits, faults } = readForm(fields, withListsAsJson(formOf(question), fields, inputs));
  if (faults.length > 0) return viewOf(opened, list, faults, inputs);
  const given = new Map([...fields.map(({ name, value }) => [name, value] as const), ...edits]);
  const values = Object.fromEntries([...given].filter(([, value]) => value !== undefined));
  const misfits = faultsOfAnswer(question, values).map(({ path, message }) => {
    const field = question.schema && fields.find(({ name }) => name === path.split('/')[2]);
    return sentence(`${field ? field.input.label : 'An answer'} ${message}`);
  });
  if (misfits.length > 0) return viewOf(opened, list, misfits, inputs);
  await answerQuestion(visit.core, ref, visit.person, () => values);
  return answered(visit, 'Answered.', list, true);
};

const choose: ActionHandler = async (visit, [ref = '', index]) => {
  await answerQuestion(visit.core, ref, visit.person, ({ choices }) => ({
    answer: choices?.[Number(index)],
  }));
  return answered(visit, 'Answered.', undefined, true);
};

/** A form may be sent as it comes, with its defaults, so Send counts as a button that decides. */
export const questions: Feature = {
  actions: { choose, answer, decline },
  harmless: { 'answer-form': answerForm },
};
