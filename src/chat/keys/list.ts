import { isUnder, userOf } from '../../config/agent-names.ts';
import { keysKnownTo, revokeKey } from '../../operations/keys/keys.ts';
import { Problem } from '../../wire/problems.ts';
import type { ActionHandler, CommandHandler, Visit } from '../feature.ts';
import { bookmarkOf, doneInList } from '../layout/lists.ts';
import { aside, buttons, DIVIDER, present, text } from '../layout/words.ts';
import type { View } from '../view.ts';
import { agentNamed } from './agent-named.ts';
import { clientFields, whoseAgent } from './wording.ts';

const TITLE = 'Personal keys';
const MOST_ON_A_PAGE = 10;

/** The keys that the person may revoke, their own first. An empty `agent` is all of them. */
async function keysView({ core, person, privately }: Visit, agent: string, wanted: number): Promise<View> {
  const context = privately();
  const isOwn = (key: { agent: string }) => Number(userOf(key.agent) === person);
  const keys = (await keysKnownTo(core, person))
    .filter((key) => isUnder(key.agent, agent || key.agent))
    .sort((one, other) => isOwn(other) - isOwn(one));
  const last = Math.max(0, Math.ceil(keys.length / MOST_ON_A_PAGE) - 1);
  const page = Math.min(wanted, last);
  const blocks = present(
    keys.length === 0 &&
      text('There is no key that you can revoke. To connect one, run signoff login AGENT.'),
    ...keys.slice(page * MOST_ON_A_PAGE, (page + 1) * MOST_ON_A_PAGE).flatMap((key) => [
      text({ bold: key.agent }, ...whoseAgent(context, key.agent)),
      clientFields(context, key.client),
      aside('Connected at ', { time: key.createdAt }),
      buttons(
        context.button('Revoke', ['revoke-key', key.ref, agent, page], {
          style: 'danger',
          opensDialog: true,
        }),
      ),
      DIVIDER,
    ]),
    buttons(
      page > 0 && context.button('Back', ['keys', agent, page - 1], { opensDialog: true }),
      page < last && context.button('Next', ['keys', agent, page + 1], { opensDialog: true }),
    ),
  );
  return { title: TITLE, blocks, refresh: context.button('Refresh', ['keys', agent, page]) };
}

export const keysCommand: CommandHandler = async (visit, words) => {
  const agent = words === '' ? '' : agentNamed(visit, words);
  if (agent === undefined)
    throw new Problem(
      'not_found',
      'Name an agent, and then one of its users if you like. With no name you get all keys.',
    );
  const view = await keysView(visit, agent, 0);
  if (visit.place.kind !== 'shared') return { kind: 'dialog', view };
  const open = (await visit.here()).button('Open my keys', ['keys', agent, 0], { opensDialog: true });
  return { kind: 'dialog', view, opener: { title: 'Your keys are private', blocks: present(buttons(open)) } };
};

export const keysPage: ActionHandler = async (visit, [agent = '', page]) => ({
  kind: 'dialog',
  view: await keysView(visit, agent, Number(page)),
});

export const revoke: ActionHandler = async (visit, [ref = '', agent = '', page = '0']) => {
  await revokeKey(visit.core, visit.person, ref);
  const done =
    'Revoked. The key no longer works, and its person’s calls on that agent that had not started are closed.';
  return doneInList(visit.privately(), TITLE, done, bookmarkOf(['keys', agent, page]));
};
