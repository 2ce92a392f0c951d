import { taskOfMessage } from '../../operations/sheets/reply.ts';
import { openTasksKnownTo } from '../../operations/sheets/work.ts';
import { mayStart } from '../../operations/tasks/create.ts';
import { keepDraft } from '../../operations/tasks/replies.ts';
import { MAX_WORDS_LENGTH } from '../../wire/tasks.ts';
import { commandMeantBy } from '../command-table.ts';
import type { Visit } from '../feature.ts';
import { unknownCommand } from '../help.ts';
import { aside, buttons, present, text } from '../layout/words.ts';
import type { Parsed } from '../parse.ts';
import type { Reply } from '../platform.ts';
import { lineOfTask } from '../tasks/entry.ts';
import type { Block } from '../view.ts';
import { tellInThread, WILL_BE_PRIVATE } from './index.ts';

const MOST_TASKS = 3;
const MOST_AGENTS = 5;

/**
 * Words that are no command. In a task's thread they are a reply, and in a direct chat they may become one, or a task.
 * A lone "stop" is neither: whoever types it wants the buttons that stop.
 */
export async function plainWords(
  visit: Visit,
  typed: string,
  { word, rest }: Parsed,
  thread?: string,
): Promise<Reply> {
  const { core, sender, place } = visit;
  const words = typed.replaceAll('\0', '').toWellFormed().trim();
  if (!sender || place.kind === 'dialog' || (rest === '' && commandMeantBy(word)))
    return unknownCommand(visit, word, rest);
  const where = { platform: sender.platform, conversation: place.conversation };
  const task = thread && (await taskOfMessage(core, { ...where, message: thread }));
  if (task) return tellInThread(visit, task, words);

  const answer = await unknownCommand(visit, word, rest);
  if (place.kind !== 'direct' || answer.kind !== 'message' || words.length > MAX_WORDS_LENGTH) return answer;
  const offers = await offersFor(visit, words);
  if (offers.length === 0) return answer;
  // What they may have meant stays first, so that a mistyped stop is still one press away.
  if (commandMeantBy(word))
    return { ...answer, view: { ...answer.view, blocks: [...answer.view.blocks, ...offers] } };
  const lead = text(
    'That is not a command, and nothing was changed. For the commands, type ',
    { code: 'help' },
    '.',
  );
  return { ...answer, view: { title: 'Not sent yet', blocks: [lead, ...offers] } };
}

async function offersFor(visit: Visit, words: string): Promise<Block[]> {
  const { core, person } = visit;
  const context = visit.privately();
  const open = await openTasksKnownTo(core, context.audience, {
    owner: person,
    first: person,
    limit: MOST_TASKS,
  });
  const tasks = open.tasks.filter(({ active, owner }) => active && owner === person);
  const isMember = visit.sender?.membership === 'member';
  const agents = core.rulebook
    .agentNames()
    .filter((agent) => mayStart(core.rulebook, person, agent, isMember));
  if (tasks.length + agents.length === 0) return [];
  const draft = await keepDraft(core, person, words);
  return present(
    ...tasks.flatMap((task) => [
      text(...lineOfTask(context, task, true)),
      task.home.label.level !== 'private' && aside(WILL_BE_PRIVATE),
      buttons(context.button(`Tell ${task.ref}`, ['tell-draft', draft, task.ref])),
    ]),
    agents.length > 0 && text('Your words can become a new private task.'),
    buttons(
      ...agents
        .slice(0, MOST_AGENTS)
        .map((agent) => context.button(`Give to ${agent}`, ['start-draft', draft, agent])),
    ),
  );
}
