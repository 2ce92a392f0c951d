import type { App, BlockButtonAction, ViewOutput, ViewSubmitAction } from '@slack/bolt';
import type { SlackEvent } from '@slack/types';
import type { Logger } from 'pino';
import type { Sender } from '../chat/platform.ts';
import type { Conversations } from './conversations.ts';
import { patienceFor } from './people.ts';
import { OPENS_DIALOG } from './render.ts';
import { type Opener, Replies } from './replies.ts';
import { type CommandParts, takeAsCommand } from './typed-messages.ts';
import { mentionedIn, typedWords } from './typed-words.ts';
import { type EVENTS, slashCommands } from './wiring.ts';

const STALE_MANIFEST =
  'Nothing was done: the Slack app’s manifest does not match Signoff’s command_prefix. Ask an admin to update it.';

interface Parts extends CommandParts {
  log: Logger;
  conversations: Conversations;
}

/** A subscription to `message.im` brings events of the type `message`. */
type TypeOf<Subscription> = Subscription extends `${infer Type}.${string}` ? Type : Subscription;

type EventListeners = {
  [Name in TypeOf<(typeof EVENTS)[number]>]: (event: Extract<SlackEvent, { type: Name }>) => Promise<unknown>;
};

/** Turns Slack's verified requests into calls of the handlers. Bolt runs every listener for each, so they are few. */
export function listen(app: App, parts: Parts, commandPrefix: string): void {
  listenForCommands(app, parts, commandPrefix);
  listenForPresses(app, parts);
  parts.people.onChange = (user) => personChanged(parts, user);
  const listeners = eventListeners(parts) as Record<string, (event: never) => Promise<unknown>>;
  app.event(/./, async ({ event }) => void (await listeners[event.type]?.(event as never)));
}

function listenForCommands(
  app: App,
  { client, people, conversations, handlers }: Parts,
  prefix: string,
): void {
  const replies = new Replies(client);
  const verbs = new Map(slashCommands(prefix).map(({ command, verb }) => [command, verb]));
  app.command(/./, ({ command, ack, respond }) => {
    const verb = verbs.get(command.command);
    if (verb === undefined) return ack(STALE_MANIFEST);
    const { user_id, team_id, enterprise_id, channel_id, trigger_id } = command;
    const text = `${verb} ${typedWords(command.text ?? '')}`.trim();
    const work = Promise.all([
      // On Grid, a command may come from any workspace, and only from the organisation's own people.
      people.sender(user_id, enterprise_id || team_id, patienceFor(text)),
      conversations.place(channel_id, user_id),
    ]).then(([sender, place]) =>
      handlers.command({ sender, place, text, mentioned: mentionedIn(command.text ?? '') }),
    );
    return replies.toCommand({ work, ack }, { trigger: trigger_id, respond });
  });
}

function listenForPresses(app: App, { client, people, conversations, handlers }: Parts): void {
  const replies = new Replies(client);
  const senderOf = ({
    user,
    team,
  }: {
    user: { id: string; team_id?: string };
    team: { id: string } | null;
  }) => people.sender(user.id, user.team_id ?? team?.id);

  const pressInView = async (sender: Promise<Sender>, action: string, view: ViewOutput) =>
    handlers.press({
      sender: await sender,
      place: { kind: 'dialog' },
      action,
      inputs: inputsOf(view),
      canOpenDialog: true,
    });

  async function thenRedrawHome(sender: Promise<Sender>, view: ViewOutput, replying: Promise<void>) {
    try {
      await replying;
    } finally {
      if (openerOf(view) === 'home') await handlers.homeOpened(await sender);
    }
  }

  app.action<BlockButtonAction>({ type: 'block_actions' }, ({ body, action: button, ack, respond }) => {
    const { view, container, trigger_id: trigger } = body;
    const action = button.value ?? '';
    const sender = senderOf(body);
    if (view) {
      const interaction = { work: pressInView(sender, action, view), ack };
      const replying =
        view.type === 'home'
          ? replies.toPressOnHome(interaction, trigger)
          : replies.toPressInModal(interaction, view.id, openerOf(view));
      return thenRedrawHome(sender, view, replying);
    }
    const work = Promise.all([sender, conversations.place(container.channel_id, body.user.id)]).then(
      ([sender, place]) =>
        handlers.press({
          sender,
          place,
          action,
          inputs: {},
          canOpenDialog: true,
          message: container.message_ts,
          responseUrl: body.response_url,
        }),
    );
    const opensDialog = button.action_id.startsWith(OPENS_DIALOG);
    const onEphemeral = container.is_ephemeral === true;
    return replies.toPressOnMessage({ work, ack }, { trigger, respond, opensDialog, onEphemeral });
  });

  app.view<ViewSubmitAction>({ type: 'view_submission' }, ({ body, view, ack }) => {
    const sender = senderOf(body);
    const work = pressInView(sender, view.private_metadata, view);
    return thenRedrawHome(sender, view, replies.toSubmit({ work, ack }, view.id, openerOf(view)));
  });
}

/** Checking every channel takes minutes in a large workspace, so the person's own are also checked at once. */
async function personChanged(parts: Parts, user: string | undefined): Promise<void> {
  parts.conversations.forget();
  await parts.handlers.readersChanged('slack');
  const channels = user ? await parts.conversations.channelsOf(user).catch(() => []) : [];
  for (const channel of channels) await readersChanged(parts, channel);
}

async function readersChanged({ conversations, ids, handlers }: Parts, channel: string): Promise<void> {
  const tell = (conversation: string) => {
    conversations.forget(conversation);
    return handlers.readersChanged('slack', conversation);
  };
  await tell(channel);
  // Its earlier cards are stored under its earlier id.
  const former = await ids.former(channel);
  if (former) await tell(former);
}

/** Slack may send an event twice. Each of these is safe to repeat, so none is dropped. */
function eventListeners(parts: Parts): EventListeners {
  const { organisation, people, ids, handlers, log } = parts;
  const channelChanged = ({ channel }: { channel: string }) => readersChanged(parts, channel);
  return {
    async app_home_opened({ user, tab }) {
      if (tab !== 'home') return;
      // The event does not name the person's workspace; looking them up finds a foreigner out.
      await handlers.homeOpened(await people.sender(user, (await organisation.identity()).team_id));
    },
    app_mention: (event) => takeAsCommand(parts, event),
    message: (event) => takeAsCommand(parts, event),
    member_joined_channel: channelChanged,
    member_left_channel: channelChanged,
    channel_shared: channelChanged,
    channel_unshared: channelChanged,
    async channel_id_changed({ old_channel_id: oldId, new_channel_id: newId }) {
      await ids.changed(oldId, newId);
      log.warn({ platform: 'slack', oldId, newId }, 'Slack gave a channel a new ID. Put it in the config.');
      await channelChanged({ channel: newId });
    },
    user_change: ({ user }) => people.heardOf(user),
    subteam_members_changed: ({ subteam_id }) => handlers.groupChanged(subteam_id),
  };
}

const openerOf = (view: ViewOutput): Opener =>
  view.type === 'home' || view.callback_id === 'home' ? 'home' : 'conversation';

function inputsOf(view: ViewOutput): Record<string, string> {
  const controls = Object.values(view.state?.values ?? {}).flatMap((block) => Object.entries(block));
  return Object.fromEntries(
    controls.map(([id, state]) => [id, state.selected_option?.value ?? state.value ?? '']),
  );
}
