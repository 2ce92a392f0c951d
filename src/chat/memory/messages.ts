import type { Audience } from '../../audience/audience.ts';
import { copiesOf } from '../../operations/outbox.ts';
import { type MessageSheet, messageSheet } from '../../operations/sheets/memory.ts';
import { subjectFor } from '../../rules/jobs.ts';
import { sharedAudience } from '../audiences.ts';
import { type Destination, type Planner, toChannel, toPeople } from '../delivery/plan.ts';
import { type ActionHandler, type Chat, notice } from '../feature.ts';
import { weigh } from '../layout/literal.ts';
import { asProse } from '../layout/shown.ts';
import { aside, buttons, present, text } from '../layout/words.ts';
import { replyToMessage } from '../replies/button.ts';
import { ROOM, type View } from '../view.ts';
import { excerpt, type ViewContext } from '../view-context.ts';

const LONGEST_WHOLE = ROOM.message.weight - 500;
const SHORTENED_TO = 2_000;

async function audienceAt({ core, platforms }: Chat, { platform, address }: Destination): Promise<Audience> {
  const readers = (await platforms[platform]?.readers(address)) ?? 'unknown';
  return sharedAudience(core.rulebook, platform, address, readers);
}

export const readersOfChannel = (chat: Chat, channel: string): Promise<Audience[]> =>
  Promise.all(toChannel(chat, channel).map((to) => audienceAt(chat, to)));

/** One with a secret goes to the owner, who can open it in a dialog. */
const isWholeFor = (audience: Audience, { text }: MessageSheet): boolean =>
  text.shownTo(audience) !== undefined && !text.isMaskedFor(audience);

const EXPIRED: View = {
  title: 'An earlier message',
  blocks: [aside('It was taken down because the readers of this conversation changed.')],
};

/** To the task's channel wherever its readers may see it, and otherwise to the task's owner. */
export const planMessage: Planner = async (chat, ref) => {
  const message = await messageSheet(chat.core, ref);
  if (!message) return { destinations: [], wanted: false, retire: true, view: () => EXPIRED };
  const { label, owner } = message;
  const channel = toChannel(chat, label.level === 'channel' ? label.channel : null);
  const copies = await copiesOf(chat.core, subjectFor('message', ref));
  const open: Destination[] = [];
  for (const to of channel) {
    // One that was posted and is now held back has been delivered, and the owner does not get it again.
    const posted = copies.some(({ address }) => address === to.address);
    if (posted || isWholeFor(await audienceAt(chat, to), message)) open.push(to);
  }
  const direct = toPeople(chat, [owner]);
  return {
    destinations: open.length > 0 && open.length === channel.length ? open : [...open, ...direct],
    instead: () => direct,
    wanted: true,
    thread: { task: message.task, broadcast: false },
    view: (context) => viewOf(context, message),
  };
};

export const readMessage: ActionHandler = async ({ core, privately }, [ref = '']) => {
  const message = await messageSheet(core, ref);
  return message
    ? { kind: 'dialog', view: viewOf(privately(), message) }
    : notice('This message has expired.');
};

function viewOf(context: ViewContext, message: MessageSheet): View {
  const { ref, agent, task, label } = message;
  const title = `${agent}, in task ${task}`;
  const said = context.read(message.text);
  if (said === undefined)
    return { title, blocks: [aside('This message is held back here, because not every reader may see it.')] };
  const whole = asProse(said);
  const fits = weigh(whole) <= LONGEST_WHOLE;
  return {
    title,
    blocks: present(
      text(fits ? whole : excerpt(said, SHORTENED_TO)),
      !fits && aside('It was too long to show whole.'),
      context.reader &&
        label.level === 'channel' &&
        aside(`It comes to you because it could not be shown in ${label.channel}.`),
      buttons(
        context.masks(message.text) &&
          context.button('Read all', ['message-read', ref], { opensDialog: true }),
        replyToMessage(context, message),
      ),
    ),
  };
}
