import type { Ack, AppLink, Route } from './app-link.ts';
import { describeMessage, describeView } from './methods.ts';
import type { Surface } from './surface.ts';
import type { Origin, Tickets } from './tickets.ts';
import type { WebApi } from './web-api.ts';
import { APP, type Args, TEAM, type Workspace } from './workspace.ts';

export interface Stage {
  url: string;
  workspace: Workspace;
  tickets: Tickets;
  link: AppLink;
  api: WebApi;
  emit(event: Args, route?: Route): Promise<Ack>;
}

export interface Gesture extends Route {
  /** Acts from this workspace instead of the person's own. */
  team?: string;
  /** What is typed or chosen in a modal, by each input's label or id. The rest keep their initial values. */
  fill?: Record<string, string>;
}

type Pressable = Surface['buttons'][number];

/**
 * Acts and reads as one person. An action resolves at the app's ack; a reply may come later.
 * It does not check that they could see what they press, so that a test can try.
 */
export class Person {
  constructor(
    readonly id: string,
    private readonly stage: Stage,
  ) {}

  /** Their direct conversation with the bot. */
  get direct(): string {
    return this.stage.workspace.directWith(this.id).id;
  }

  get modal(): Surface | undefined {
    return this.stage.workspace.modals.get(this.id);
  }

  get home(): Surface | undefined {
    return this.stage.workspace.homes.get(this.id);
  }

  /** The messages and their own ephemeral ones, oldest first. Nothing, where they cannot look. */
  messages(conversation: string): Surface[] {
    const { workspace } = this.stage;
    const { kind, members, timeline } = workspace.conversation(conversation);
    const mayBrowse = kind === 'public' && (workspace.users.get(this.id)?.kind ?? 'member') === 'member';
    if (!mayBrowse && !members.has(this.id)) return [];
    return [...timeline.values()].filter(({ content }) => (content.user ?? this.id) === this.id);
  }

  ephemerals(conversation: string): Surface[] {
    const { timeline } = this.stage.workspace.conversation(conversation);
    return [...timeline.values()].filter(({ content }) => content.user === this.id);
  }

  sees(conversation: string): string {
    return this.messages(conversation)
      .map((message) => message.text)
      .join('\n\n');
  }

  /** The messages that alert them: any in their direct chat, and mentions in channels that they are in. */
  get notifications(): Surface[] {
    return [...this.stage.workspace.conversations.values()]
      .filter(({ members }) => members.has(this.id))
      .flatMap(({ kind, timeline }) =>
        [...timeline.values()].filter(
          (one) => one.kind === 'message' && (kind === 'direct' || one.live.mentions.includes(this.id)),
        ),
      );
  }

  /**
   * Writes a message, in which `@name` is a mention, of the bot too. Resolves with nothing if the app is not told of it.
   * `ts` makes it one that was written earlier, and that Slack delivers late or again.
   */
  async say(
    conversation: string,
    words: string,
    { thread, ts, ...route }: Route & { thread?: string; ts?: string } = {},
  ): Promise<Ack | undefined> {
    const { workspace, emit } = this.stage;
    const { kind, botAbsent, shared } = workspace.conversation(conversation);
    const text = this.#withMentions(words, (id) => `<@${id}>`);
    const team = workspace.teamOf(this.id);
    const message = {
      user: this.id,
      text,
      team,
      ...(shared && { user_team: team, source_team: team }),
      channel: conversation,
      ts: ts ?? workspace.timestamp(),
      thread_ts: thread,
    };
    if (botAbsent) return undefined;
    if (kind === 'direct') return emit({ type: 'message', channel_type: 'im', ...message }, route);
    return text.includes(`<@${APP.user}>`) ? emit({ type: 'app_mention', ...message }, route) : undefined;
  }

  /** Types a slash command, such as `/pause biller`. */
  async type(conversation: string, line: string, gesture: Gesture = {}): Promise<Ack> {
    const { workspace, tickets, link, url } = this.stage;
    const { kind, name } = workspace.conversation(conversation);
    const [, command, text = ''] = /^(\/\S+)\s*(.*)$/s.exec(line.trim()) ?? [];
    if (!command) throw new Error(`A command starts with a slash, and "${line}" does not`);
    const origin = { user: this.id, conversation };
    const ticket = tickets.issue(origin);
    const payload = {
      command,
      // As with `should_escape` in the manifest.
      text: this.#withMentions(text, (id) => `<@${id}|${workspace.nameOf(id)}>`),
      api_app_id: APP.id,
      team_id: gesture.team ?? workspace.teamOf(this.id),
      ...(workspace.enterprise && { enterprise_id: workspace.enterprise }),
      is_enterprise_install: String(workspace.orgWide),
      channel_id: conversation,
      channel_name: kind === 'direct' ? 'directmessage' : (name ?? conversation),
      user_id: this.id,
      user_name: workspace.nameOf(this.id),
      trigger_id: ticket,
      response_url: `${url}/respond/${ticket}`,
    };
    const ack = await link.send('slash_commands', payload, gesture);
    if (ack.ok && ack.body) {
      const user = tickets.soleReader(origin, ack.body);
      this.stage.api.record({ method: 'ack', args: ack.body, conversation, user });
      workspace.write(conversation, ack.body, { user });
    }
    return ack;
  }

  #withMentions(words: string, reference: (id: string) => string): string {
    const users = [...this.stage.workspace.users.values()];
    return escaped(words).replace(/(?<!\w|&lt;)@(\w+)/g, (typed, name: string) => {
      const user = users.find((one) => one.name?.toLowerCase() === name.toLowerCase());
      return user ? reference(user.id) : typed;
    });
  }

  /** Presses the first button with this label, which may be a modal's submit button. */
  async press(surface: Surface | undefined, label: string, gesture: Gesture = {}): Promise<Ack> {
    const button = surface?.buttons.find((candidate) => candidate.label === label);
    if (!surface || !button) throw new Error(`No button "${label}" on:\n${surface?.text ?? '(nothing)'}`);
    return this.pressButton(surface, button, gesture);
  }

  /** Presses a button that is not there, with any value. */
  forge(surface: Surface, value: string, gesture: Gesture = {}): Promise<Ack> {
    const actionId = surface.buttons[0]?.actionId ?? 'forged';
    return this.pressButton(surface, { label: 'Forged', value, actionId }, gesture);
  }

  /** Presses one of `surface.buttons`, for when several share a label. */
  pressButton(surface: Surface, button: Pressable, gesture: Gesture = {}): Promise<Ack> {
    return button.submits ? this.submitModal(surface, gesture) : this.click(surface, button, gesture);
  }

  /** Fills in their open modal and submits it. */
  async submit(fill: Record<string, string> = {}, gesture: Gesture = {}): Promise<Ack> {
    const { modal } = this;
    if (!modal?.buttons.at(-1)?.submits)
      throw new Error(`Nothing to submit on:\n${modal?.text ?? '(nothing)'}`);
    return this.submitModal(modal, { ...gesture, fill });
  }

  closeModal(): void {
    if (this.modal) this.stage.workspace.remove(this.modal);
  }

  openHome(route?: Route): Promise<Ack> {
    return this.stage.emit(
      { type: 'app_home_opened', user: this.id, channel: this.direct, tab: 'home' },
      route,
    );
  }

  private click(surface: Surface, { label, value, actionId }: Pressable, gesture: Gesture): Promise<Ack> {
    const { conversation, id, kind } = surface;
    const common = this.interaction('block_actions', { user: this.id, conversation, message: id }, gesture);
    const text = { type: 'plain_text', text: label };
    const actions = [{ type: 'button', block_id: 'auto', action_id: actionId, text, value }];
    const source = conversation
      ? {
          container: {
            type: 'message',
            message_ts: id,
            channel_id: conversation,
            is_ephemeral: kind === 'ephemeral',
          },
          channel: { id: conversation },
          message: kind === 'message' ? describeMessage(surface) : undefined,
          response_url: `${this.stage.url}/respond/${common.trigger_id}`,
        }
      : { container: { type: 'view', view_id: id }, view: filled(surface, gesture.fill) };
    return this.stage.link.send('interactive', { ...common, ...source, actions }, gesture);
  }

  private async submitModal(modal: Surface, gesture: Gesture): Promise<Ack> {
    const { workspace, link, api } = this.stage;
    const common = this.interaction('view_submission', { user: this.id }, gesture);
    const payload = { ...common, view: filled(modal, gesture.fill), response_urls: [] };
    const ack = await link.send('interactive', payload, gesture);
    if (ack.ok && ack.body) api.record({ method: 'ack', args: ack.body, user: this.id });
    if (!ack.ok || this.modal?.id !== modal.id) return ack;
    const action = ack.body?.response_action;
    if (action === 'update') workspace.show(this.id, 'modal', ack.body?.view, this.modal.content);
    else if (action !== 'errors') this.closeModal();
    return ack;
  }

  private interaction(type: string, origin: Origin, gesture: Gesture) {
    const { workspace, tickets } = this.stage;
    return {
      type,
      api_app_id: APP.id,
      team: workspace.orgWide ? null : { id: gesture.team ?? TEAM },
      enterprise: workspace.enterprise ? { id: workspace.enterprise } : null,
      is_enterprise_install: workspace.orgWide,
      user: {
        id: this.id,
        name: workspace.nameOf(this.id),
        team_id: gesture.team ?? workspace.teamOf(this.id),
      },
      trigger_id: tickets.issue(origin),
    };
  }
}

const URLS = /\bhttps?:\/\/[^\s|]+/g;

const escaped = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').replace(URLS, '<$&>');

function filled(surface: Surface, fill: Record<string, string> = {}) {
  const { inputs } = surface;
  const unknown = Object.keys(fill).find(
    (key) => !inputs.some(({ id, label }) => key === id || key === label),
  );
  if (unknown) throw new Error(`No input "${unknown}" on:\n${surface.text}`);
  const values = inputs.map(({ id, blockId, label, initial, options }) => {
    const value = fill[id] ?? fill[label] ?? initial;
    if (value && value.length > 3000) throw new Error(`"${label}" takes at most 3,000 characters`);
    if (!options) return [blockId, { [id]: { type: 'plain_text_input', value: value || null } }];
    const chosen = options.find((option) => option.value === value || option.text.text === value);
    if (value && !chosen) throw new Error(`"${label}" offers no "${value}"`);
    return [blockId, { [id]: { type: 'static_select', selected_option: chosen ?? null } }];
  });
  return { ...describeView(surface), state: { values: Object.fromEntries(values) } };
}
