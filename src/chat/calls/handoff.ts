import { markDone } from '../../operations/calls/answer.ts';
import type { CallSheet } from '../../operations/sheets/call.ts';
import type { ActionHandler } from '../feature.ts';
import { backToList } from '../layout/lists.ts';
import { aside, buttons, labelled, present, text } from '../layout/words.ts';
import type { Block, Button } from '../view.ts';
import { excerpt, type ViewContext } from '../view-context.ts';
import { answered, decline, waitingCall } from './answers.ts';
import { mayRespond, titleOf } from './wording.ts';

const LONGEST_ON_A_CARD = 500;

const FORMS = {
  done: { title: 'Done', label: 'What did you do?', hint: 'Such as a receipt number' },
  'not-doing': { title: 'Not doing it', label: 'Why not?', hint: undefined },
};

type Choice = keyof typeof FORMS;

/** Each opens a form, so neither decides by itself. */
export const handoffButtons = (context: ViewContext, call: CallSheet, list = ''): Button[] =>
  present(
    mayRespond(context, call) &&
      context.button(FORMS.done.title, ['done-form', call.ref, list], {
        style: 'primary',
        opensDialog: true,
      }),
    context.button(FORMS['not-doing'].title, ['not-doing-form', call.ref, list], { opensDialog: true }),
  );

export function whatWasDone(context: ViewContext, { kind, result }: CallSheet): Block | undefined {
  const evidence = kind === 'handoff' && (context.read(result)?.evidence as { done: string } | undefined);
  return evidence ? labelled('What they did', excerpt(evidence.done, LONGEST_ON_A_CARD)) : undefined;
}

const form =
  (choice: Choice): ActionHandler =>
  async (visit, [ref = '', list = ''], inputs) => {
    const call = await waitingCall(visit, ref, choice === 'not-doing');
    const context = visit.privately();
    const { title, label, hint } = FORMS[choice];
    const blocks = present<Block>(
      text({ bold: titleOf(context, call) }),
      'words' in inputs && text({ bold: 'Write a few words first.' }),
      { type: 'input', id: 'words', label, hint, multiline: true, required: true },
      aside(
        `${call.agent} is told this${call.home.label.level === 'private' ? '' : ', and its approvers can read it'}.`,
      ),
      buttons(backToList(context, list)),
    );
    return { kind: 'dialog', view: { title, blocks, submit: context.button('Send', [choice, ref, list]) } };
  };

const done: ActionHandler = async (visit, [ref = '', list = ''], { words = '' }) => {
  if (words === '') return form('done')(visit, [ref, list], { words });
  await markDone(visit.core, ref, visit.person, words);
  return answered(visit, 'Recorded as done.', list, true);
};

const notDoing: ActionHandler = async (visit, params, { words = '' }) =>
  words === '' ? form('not-doing')(visit, params, { words }) : decline(visit, params, { note: words });

/** They act only on what was typed. */
export const handoffActions = {
  'done-form': form('done'),
  'not-doing-form': form('not-doing'),
  done,
  'not-doing': notDoing,
};
