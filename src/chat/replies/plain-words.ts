import { type TaskThread, threadUnder } from '../../operations/sheets/reply.ts';
import { taskSheet } from '../../operations/sheets/task.ts';
import { found, Problem } from '../../wire/problems.ts';
import { MAX_WORDS_LENGTH } from '../../wire/tasks.ts';
import { COMMANDS, commandMeantBy } from '../command-table.ts';
import { tasksNamed } from '../controls/targets.ts';
import type { Visit } from '../feature.ts';
import { aside, buttons, present, text } from '../layout/words.ts';
import { firstWord, isStop, nameAmong, type Parsed, plainName } from '../parse.ts';
import type { Reply } from '../platform.ts';
import { controlsOfTask } from '../tasks/entry.ts';
import type { Block } from '../view.ts';
import { orRefusal, sendTyped } from './index.ts';
import { offersFor } from './offers.ts';

const TASK_REF = /^t-\w{7}$/i;

const NO_COMMAND = text(
  'That is not a command, and nothing was changed. For the commands, type ',
  { code: 'help' },
  '.',
);

interface Typed {
  typed: string;
  parsed: Parsed;
  /** The message under which it was typed. */
  thread: string | undefined;
  asCommand(): Promise<Reply>;
}

/** Runs a command. A sentence is a reply in a task's thread, and in a direct chat it may become one, or a task. */
export async function takeWords(visit: Visit, { typed, parsed, thread, asCommand }: Typed): Promise<Reply> {
  const { core, sender, place } = visit;
  if (!sender || place.kind === 'dialog' || (place.kind === 'shared' && !thread)) return asCommand();
  const { name, word } = parsed;
  if (!(await readsAsSentence(visit, parsed))) return asCommand();
  // Whatever could be a stop is first of all taken for one.
  const stop = isStop(name) ? await answerOf(asCommand) : undefined;
  if (stop && !isRefused(stop)) return stop;

  const words = typed.replaceAll('\0', '').toWellFormed().trim();
  const where = { platform: sender.platform, conversation: place.conversation };
  const under = thread && (await threadUnder(core, { ...where, message: thread }));
  if (under && stop)
    return withBlocks(stop, [aside('The agent did not get those words. To send them, use Reply.')]);
  if (under) return orRefusal(tellInThread(visit, under, words, word));

  if (place.kind !== 'direct' || words.length > MAX_WORDS_LENGTH) return stop ?? asCommand();
  // What they may have meant stays first, so that a mistyped stop is still one press away.
  if (name ? !takesNoWords(parsed) : commandMeantBy(word)) {
    const answer = stop ?? (await answerOf(asCommand));
    return isRefused(answer) ? withBlocks(answer, await offersFor(visit, words)) : answer;
  }
  const blocks = await offersFor(visit, words);
  if (blocks.length === 0) return asCommand();
  return { kind: 'message', refused: true, view: { title: 'Not sent yet', blocks: [NO_COMMAND, ...blocks] } };
}

/** "Start with the oldest" only begins as a command does. A lone "stop" is no sentence: it gets the buttons that stop. */
async function readsAsSentence(visit: Visit, parsed: Parsed): Promise<boolean> {
  const { name, word, rest } = parsed;
  if (!name) return rest !== '' || !commandMeantBy(word);
  if (rest === '') return false;
  const [first, more] = firstWord(rest);
  if (name === 'start') return !nameAmong(first, visit.core.rulebook.agentNames());
  if (name === 'tell')
    return !TASK_REF.test(plainName(first)) && (await tasksNamed(visit, first)).tasks.length === 0;
  // A code may be typed in two halves.
  if (name === 'login') return /\s/.test(more);
  return more !== '' || (takesNoWords(parsed) && name !== 'help');
}

const takesNoWords = ({ name }: Parsed): boolean =>
  COMMANDS.some((command) => command.name === name && command.usage === '');

async function tellInThread(visit: Visit, under: TaskThread, words: string, word: string): Promise<Reply> {
  if (under.task === null)
    throw new Problem(
      'conflict',
      'This call is in no task, so only the buttons on its card reach the agent.',
    );
  const task = found(await taskSheet(visit.core, under.task), 'task');
  const answer = await sendTyped(visit, task, words);
  if (answer.kind !== 'notice') return answer;
  if (!isStop(commandMeantBy(word))) return { ...answer, quiet: under.isTasksOwn && !task.waitsOn };
  const stops = buttons(...controlsOfTask(await visit.here(), task, visit.person));
  return {
    kind: 'message',
    view: { title: 'Sent, but not stopped', blocks: present(text(answer.text), stops) },
  };
}

const answerOf = (asCommand: Typed['asCommand']): Promise<Reply> =>
  asCommand().catch((error) => {
    if (error instanceof Problem) return { kind: 'notice', text: error.message, refused: true };
    throw error;
  });

const isRefused = (reply: Reply): boolean => reply.kind !== 'dialog' && reply.refused === true;

function withBlocks(refusal: Reply, more: Block[]): Reply {
  if (more.length === 0) return refusal;
  const view =
    refusal.kind === 'notice' ? { title: 'Not sent yet', blocks: [text(refusal.text)] } : refusal.view;
  return { kind: 'message', refused: true, view: { ...view, blocks: [...view.blocks, ...more] } };
}
