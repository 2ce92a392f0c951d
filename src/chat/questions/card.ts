import { MASK } from '../../audience/mask.ts';
import type { CallSheet } from '../../operations/sheets/call.ts';
import type { Answered, AskArguments } from '../../wire/questions.ts';
import { previewOf } from '../calls/preview.ts';
import { effectOf, heldBack, mayRespond, statusBlocks, titleOf } from '../calls/wording.ts';
import { fits, less, sizeOf } from '../layout/pages.ts';
import { asProse, onOneLine } from '../layout/shown.ts';
import { aside, buttons, labelled, present, text } from '../layout/words.ts';
import { type Block, type Button, ROOM, type View } from '../view.ts';
import { excerpt, type ViewContext } from '../view-context.ts';

const MOST_BUTTONS = 5;
/** A phone cuts a longer label short. */
const LONGEST_LABEL = 24;
const LONGEST_ANSWER = 500;
const FOR_QUESTION = less(ROOM.message, { weight: 2_500, blocks: 12 });

/** Undefined where the audience may not see it, or its text is gone. */
export function readQuestion(context: ViewContext, call: CallSheet): AskArguments | undefined {
  const parts = call.parts().map((written) => context.read(written));
  const args = parts.flatMap((part) => (part?.kind === 'argument' ? [[part.name, part.value]] : []));
  const isReadable = args.length > 0 && args.every(([, value]) => value !== undefined);
  return isReadable ? (Object.fromEntries(args) as AskArguments) : undefined;
}

/** The question and its choices, or as much as there is room for. */
export function wordsOfQuestion({ question, choices }: AskArguments, room = FOR_QUESTION) {
  const listed = choices
    ?.map((choice, index) => `${index + 1}. ${onOneLine(choice, false, true)}`)
    .join('\n');
  const blocks = present(text(asProse(question)), listed && text(listed));
  return fits(sizeOf(blocks), room)
    ? { blocks, whole: true }
    : { blocks: [text(excerpt(question, 400)), aside('It is too long to show whole here.')], whole: false };
}

/** Only choices that read on a button exactly as they were written, so that no two read the same. */
const fitOnButtons = (choices: string[]): boolean =>
  choices.length <= MOST_BUTTONS &&
  choices.every((choice) => excerpt(choice, LONGEST_LABEL).replace(/[\u2066-\u2069]/g, '') === choice);

export const answerButton = (context: ViewContext, call: CallSheet, list = ''): Button | false =>
  mayRespond(context, call) &&
  context.button('Answer', ['answer-form', call.ref, list], { style: 'primary', opensDialog: true });

export const declineButton = (context: ViewContext, ref: string, list = ''): Button =>
  context.button('Don’t answer', ['decline', ref, list]);

export function questionCardOf(context: ViewContext, call: CallSheet, share: Button | undefined): View {
  const { ref, state } = call;
  const question = readQuestion(context, call);
  const isMasked = call.parts().some((part) => context.masks(part));
  const pending = state === 'pending';
  const isOneTap = question?.choices && fitOnButtons(question.choices) && mayRespond(context, call);
  const choices = isOneTap ? question.choices : undefined;
  const words = question && wordsOfQuestion(choices ? { question: question.question } : question);
  const whole = words?.whole && !isMasked;
  const taps = whole && choices?.map((choice, index) => context.button(choice, ['choose', ref, index]));

  const title = titleOf(context, call);
  const head = effectOf(context, call);
  const body = words?.blocks ?? (call.parts().length > 0 ? [heldBack(context, call)] : []);
  const foot = present(
    isMasked && aside(`Only a dialog shows what is behind ${MASK}.`),
    ...answerOf(context, call),
    ...statusBlocks(context, call),
  );
  const rows = pending
    ? [buttons(...(taps || [answerButton(context, call)])), buttons(declineButton(context, ref), share)]
    : [buttons(!whole && context.button('Details', ['review', ref, 0], { opensDialog: true }))];
  return {
    title,
    preview: previewOf(title, head, body, foot),
    blocks: present(...head, ...body, ...foot, ...rows),
  };
}

function answerOf(context: ViewContext, { result }: CallSheet): Block[] {
  const { answer } = (context.read(result)?.evidence ?? {}) as Partial<Answered>;
  if (answer === undefined) return [];
  const inWords = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));
  const given =
    typeof answer === 'string'
      ? answer
      : Object.entries(answer as object)
          .map(([name, value]) => `${name}: ${inWords(value)}`)
          .join(' · ');
  return given ? [labelled('Answer', excerpt(given, LONGEST_ANSWER))] : [];
}
