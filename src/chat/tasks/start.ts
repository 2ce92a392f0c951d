import { startTask } from '../../operations/tasks/create.ts';
import { Problem } from '../../wire/problems.ts';
import { MAX_WORDS_LENGTH } from '../../wire/tasks.ts';
import type { CommandHandler } from '../feature.ts';
import { aside, buttons, listed, present, text } from '../layout/words.ts';
import { firstWord, nameAmong } from '../parse.ts';

/** Asked for in one of the agent's channels, the task lives there. Asked for privately, it is private. */
export const start: CommandHandler = async (visit, words) => {
  const { core, person } = visit;
  const [typed, outcome] = firstWord(words);
  const agent = nameAmong(typed, core.rulebook.agentNames());
  const settings = agent === undefined ? undefined : core.rulebook.agent(agent);
  if (!agent || !settings || outcome === '') {
    throw new Problem(
      'invalid_request',
      `Name an agent, then say what you want done. The agents are ${listed(core.rulebook.agentNames())}.`,
    );
  }
  if (outcome.length > MAX_WORDS_LENGTH)
    throw new Problem('too_large', `Say it in at most ${MAX_WORDS_LENGTH} characters.`);

  const pen = await visit.here();
  const channel = pen.audience.kind === 'shared' ? pen.audience.channel : null;
  if (
    channel === undefined ||
    (channel !== null && ![settings.channel, ...settings.channels].includes(channel))
  ) {
    const home = settings.channel ? `in ${settings.channel}, or ` : '';
    throw new Problem(
      'forbidden',
      `${agent} does not work in this conversation. Ask ${home}in a direct chat with Signoff for a private task.`,
    );
  }
  const { ref, held } = await startTask(core, { agent, person, outcome, channel });
  const blocks = present(
    text(
      held ? `${agent} is stopped now, and gets it once it may work again.` : `${agent} can pick it up now.`,
    ),
    channel === null && aside('It is private: only you see it, and it asks only here.'),
    buttons(
      pen.button('Timeline', ['timeline', ref]),
      pen.button('Cancel', ['cancel', 'task', ref], { style: 'danger' }),
    ),
  );
  return { kind: 'message', view: { title: `Started task ${ref}`, blocks } };
};
