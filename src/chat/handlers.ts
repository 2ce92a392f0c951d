import { openHomeTab } from '../operations/home-tabs.ts';
import { ADMIN_KEY } from '../rules/changes.ts';
import { mayStop } from '../rules/rights.ts';
import { Problem } from '../wire/problems.ts';
import { visitOf } from './audiences.ts';
import type { CommandName } from './command-table.ts';
import { adoptIfOrphan } from './delivery/adopt.ts';
import type { Presses } from './delivery/presses.ts';
import { keepReply } from './delivery/replies.ts';
import { readersChanged } from './delivery/widening.ts';
import { guardDoubleTap, readSpot, withSpots } from './double-taps.ts';
import type { Chat, Visit } from './feature.ts';
import { actions, commands } from './features.ts';
import { groupChanged, refreshGroups, whyUnconfirmed } from './groups.ts';
import { unknownCommand } from './help.ts';
import { plainText } from './layout/plain-text.ts';
import { aside } from './layout/words.ts';
import { checkedCommand, checkedSighting } from './live-check/answers.ts';
import { isStopCommand, parseCommand } from './parse.ts';
import type { ChatHandlers, Place, Press, Reply, Sender } from './platform.ts';
import { takeWords } from './replies/plain-words.ts';
import { readButton } from './view-context.ts';

/** The one set of handlers that Slack and Teams both call. A socket may bring them work before the server has `started`. */
export function chatHandlers(chat: Chat, started: Promise<void>, presses: Presses): ChatHandlers {
  const logged = (work: () => Promise<void>) =>
    started.then(work).catch((err) => chat.core.log.error({ err }, 'A chat event could not be handled'));
  const answer = (arrival: Arrival, handle: (visit: Visit) => Promise<Reply>) =>
    started
      .then(() => receive(chat, arrival, handle))
      .then(withButtonSpots, (error) => {
        chat.core.log.error({ err: error }, 'A command or press failed');
        return refuse('Signoff could not confirm that, so do not count on it. Try again in a moment.');
      });
  return {
    command: ({ sender, place, text, thread, mentioned = [] }) =>
      answer({ sender, place, stops: isStopCommand(text) }, (visit) =>
        runCommand({ ...visit, mentioned }, text, thread),
      ),
    press(press) {
      presses.note(press);
      return answer(press, (visit) => runPress(visit, press));
    },
    homeOpened: (sender) => logged(() => openHomeTab(chat.core, sender)),
    readersChanged: (platform, conversation) => logged(() => readersChanged(chat, platform, conversation)),
    groupChanged: (group) => logged(() => groupChanged(chat, group)),
    messageSeen: (sighting) =>
      logged(() => {
        checkedSighting(chat, sighting);
        return adoptIfOrphan(chat, sighting);
      }),
    replyPosted: (platform, conversation, message) =>
      logged(() => keepReply(chat, platform, conversation, message)),
  };
}

/** The same commands for whoever holds the admin key, as text. No button can be pressed this way. */
export async function runAsAdmin(
  chat: Chat,
  name: CommandName,
  words: string,
): Promise<{ text: string; done: boolean }> {
  const reply = await runCommand(visitOf(chat, ADMIN_KEY, undefined, { kind: 'dialog' }), `${name} ${words}`);
  return {
    text: reply.kind === 'notice' ? reply.text : plainText(reply.view),
    done: reply.kind === 'dialog' || !reply.refused,
  };
}

type Arrival = { sender: Sender; place: Place; canOpenDialog?: boolean; stops?: boolean };

const refuse = (why: string): Reply => ({ kind: 'notice', text: why, refused: true });

async function receive(
  chat: Chat,
  { sender, place, canOpenDialog, stops }: Arrival,
  handle: (visit: Visit) => Promise<Reply>,
): Promise<Reply> {
  if (sender.membership === 'foreigner')
    return refuse('You belong to another organisation, so Signoff takes no answers or commands from you.');
  const { rulebook } = chat.core;
  const person = rulebook.directory.personAt(sender.platform, sender.user);
  // Someone whom the config itself lets stop work does not wait for Slack to say who is in its user groups.
  if (!(stops && mayStop(rulebook.withoutGroups, person, { agents: rulebook.agentNames() })))
    await refreshGroups(chat, 'click');
  const visit = visitOf(chat, person, sender, place, canOpenDialog);
  const answer = await handle(visit).catch((error) => {
    if (error instanceof Problem) return refuse(error.message);
    throw error;
  });
  const reply = answer.kind === 'message' ? { ...answer, forAnyone: !visit.needsWatching() } : answer;
  const why = reply.kind !== 'dialog' && reply.refused && whyUnconfirmed(chat.core.rulebook, person);
  if (!why) return reply;
  if (reply.kind === 'notice') return { ...reply, text: `${reply.text} ${why}` };
  return { ...reply, view: { ...reply.view, blocks: [...reply.view.blocks, aside(why)] } };
}

async function runCommand(visit: Visit, typed: string, thread?: string): Promise<Reply> {
  const parsed = parseCommand(typed);
  const { name, word, rest } = parsed;
  const command = name && commands[name];
  const asCommand = async () =>
    command ? (checkedCommand(visit, name, rest) ?? command(visit, rest)) : unknownCommand(visit, word, rest);
  return takeWords(visit, { typed, parsed, thread, asCommand });
}

const withButtonSpots = (reply: Reply): Reply =>
  reply.kind === 'notice' ? reply : { ...reply, view: withSpots(reply.view) };

async function runPress(visit: Visit, press: Press): Promise<Reply> {
  const [action, spot] = readSpot(press.action);
  const reply = await runAction(visit, { ...press, action });
  if (reply.kind === 'notice' || !spot) return reply;
  const inItsPlace = press.place.kind === 'dialog' || (reply.kind === 'message' && reply.replace);
  return inItsPlace ? { ...reply, view: guardDoubleTap(visit, spot, reply.view) } : reply;
}

async function runAction(visit: Visit, press: Press): Promise<Reply> {
  const { core, person } = visit;
  const [verb = '', ...params] = readButton(core, press.action, person) ?? [];
  const action = actions[verb];
  if (!action) {
    core.log.warn({ person }, 'A button that Signoff did not draw for this person was pressed');
    throw new Problem(
      'forbidden',
      'Signoff did not draw that button for you, so nothing was changed. Use the card’s own buttons: Review shows the whole call.',
    );
  }
  const clean = (typed: string) =>
    core.secrets.scrub(typed.replaceAll('\0', '').replaceAll('\r\n', '\n').toWellFormed().trim());
  const inputs = Object.fromEntries(Object.entries(press.inputs).map(([id, typed]) => [id, clean(typed)]));
  return action(visit, params, inputs, press);
}
