import { openTasksKnownTo } from '../../operations/sheets/work.ts';
import { mayStart } from '../../operations/tasks/create.ts';
import { keepDraft } from '../../operations/tasks/replies.ts';
import type { Visit } from '../feature.ts';
import { aside, buttons, present, text } from '../layout/words.ts';
import { lineOfTask } from '../tasks/entry.ts';
import type { Block } from '../view.ts';
import { privacyWarning } from './index.ts';

const MOST_TASKS = 3;
const MOST_AGENTS = 5;

/** What words from a direct chat could become: a reply to one of the person's tasks, or a new task. */
export async function offersFor(visit: Visit, words: string): Promise<Block[]> {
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
      task.home.label.level !== 'private' && aside(privacyWarning(visit, task)),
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
