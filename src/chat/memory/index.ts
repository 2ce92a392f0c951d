import { countMemories } from '../../operations/sheets/memory.ts';
import { type Planner, toPeople } from '../delivery/plan.ts';
import type { ActionHandler, CommandHandler, Feature } from '../feature.ts';
import { buttons, present, text } from '../layout/words.ts';
import { FIRST, listView, OPENS } from './list.ts';
import { planMessage, readMessage } from './messages.ts';
import { memoryActions, memoryForms } from './review.ts';

const command: CommandHandler = async (visit) => {
  const view = await listView(visit, FIRST);
  if (visit.place.kind !== 'shared') return { kind: 'dialog', view };
  // The same for everyone, whether or not anything is remembered of them.
  const open = (await visit.here()).button('Open my memories', ['memories', ...FIRST], OPENS);
  return {
    kind: 'dialog',
    view,
    opener: { title: 'Your memories are private', blocks: present(buttons(open)) },
  };
};

const memories: ActionHandler = async (visit, [list = '', page = ''], { query }) => ({
  kind: 'dialog',
  view: await listView(visit, [list, page], { query }),
});

/** It quotes no memory, so that one which is later forgotten leaves no copy in the chat. */
const planReminder: Planner = async (chat, dateAndOwner) => {
  const owner = dateAndOwner.slice(dateAndOwner.indexOf('/') + 1);
  return {
    destinations: toPeople(chat, [owner]),
    wanted: (await countMemories(chat.core, { owner, due: true })) > 0,
    view: (context) => ({
      title: 'Is this still true of you?',
      blocks: present(
        text('Some of what agents remember of you is due for review. Confirm, correct or forget it.'),
        buttons(context.button('Review', ['memories', 'due', 0], { ...OPENS, style: 'primary' })),
      ),
    }),
  };
};

export const memory: Feature = {
  commands: { memory: command },
  actions: memoryActions,
  harmless: { memories, 'message-read': readMessage, ...memoryForms },
  planners: { message: planMessage, memory: planReminder },
};
