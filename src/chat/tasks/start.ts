import { agentForTask, startTask } from '../../operations/tasks/create.ts';
import { Problem } from '../../wire/problems.ts';
import { MAX_WORDS_LENGTH } from '../../wire/tasks.ts';
import { whatWasMeant } from '../controls/meant.ts';
import { offers, whyHeld } from '../controls/offers.ts';
import type { CommandHandler, Visit } from '../feature.ts';
import { aside, buttons, listed, present, text } from '../layout/words.ts';
import { firstWord, nameAmong } from '../parse.ts';
import type { Reply } from '../platform.ts';
import type { ViewContext } from '../view-context.ts';
import { timelineButton } from './entry.ts';
import { reachableTask } from './steer.ts';

/** Asked for in one of the agent's channels, the task lives there. Asked for privately, it is private. */
export const start: CommandHandler = async (visit, words) => {
  const { core } = visit;
  const [typed, outcome] = firstWord(words);
  const agent = nameAmong(typed, core.rulebook.agentNames());
  if (!agent || outcome === '') {
    const usage = `Name an agent, then say what you want done. The agents are ${listed(core.rulebook.agentNames())}.`;
    // A name alone may be a wish to start again something that was stopped.
    const meant = outcome === '' ? await whatWasMeant(visit, 'resume', typed) : [];
    if (!meant.some(({ type }) => type === 'buttons')) throw new Problem('invalid_request', usage);
    return {
      kind: 'message',
      refused: true,
      view: { title: 'Start what?', blocks: [text(usage), ...meant] },
    };
  }
  if (outcome.length > MAX_WORDS_LENGTH)
    throw new Problem('too_large', `Say it in at most ${MAX_WORDS_LENGTH} characters.`);

  return startIn(visit, await visit.here(), agent, outcome);
};

export async function startIn(
  visit: Visit,
  context: ViewContext,
  agent: string,
  outcome: string,
): Promise<Reply> {
  const { core, person } = visit;
  const { channel: home, channels = [] } = core.rulebook.agent(agent) ?? {};
  const worker = await agentForTask(core, agent, person);
  const isOwn = worker !== agent;
  const here = context.audience.kind === 'shared' ? context.audience.channel : null;
  const channel = isOwn ? undefined : here;
  if (!isOwn && here !== null && (here === undefined || ![home, ...channels].includes(here))) {
    const there = home ? `in ${home}, or ` : '';
    throw new Problem(
      'forbidden',
      `${agent} does not work in this conversation. Ask ${there}in a direct chat with Signoff for a private task.`,
    );
  }
  const ref = await startTask(core, {
    agent: worker,
    person,
    isMember: visit.sender?.membership === 'member',
    outcome,
    channel,
  });
  const { controllable } = await reachableTask(visit, context, ref);
  const { holds } = controllable;
  const blocks = present(
    text(holds.length > 0 ? `It must wait: ${whyHeld(holds)}` : `${agent} can pick it up now.`),
    isOwn && aside(`It goes to your own ${agent}, which you connect with signoff login ${agent}.`),
    channel === null && aside('It is private: only you see it, and it asks only here.'),
    buttons(timelineButton(context, ref), ...offers(context, person, controllable, { cancel: 'Cancel' })),
  );
  return { kind: 'message', view: { title: `Started task ${ref}`, blocks } };
}
