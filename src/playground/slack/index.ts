import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type Ack, AppLink, type Envelope, type Route } from './app-link.ts';
import type { Fault } from './faults.ts';
import { Person, type Stage } from './person.ts';
import type { Surface } from './surface.ts';
import { Tickets } from './tickets.ts';
import { CREDENTIALS, type Received, WebApi } from './web-api.ts';
import { APP, type Args, type Channel, TEAM, type User, Workspace } from './workspace.ts';

export interface SlackSimulatorOptions {
  users?: User[];
  channels?: Channel[];
  /** User groups: each id with its members. */
  groups?: Record<string, string[]>;
  /** The scopes granted to the bot. All, if left out. */
  scopes?: readonly string[];
  /** Puts the workspace in an Enterprise Grid organisation with this id. */
  enterprise?: string;
  /** Installs the app for that whole organisation, and adds it to both workspaces. */
  orgWide?: boolean;
  /** Enforces Slack's published rate limits. Off, if left out. */
  rateLimits?: boolean;
  /** Keeps `requests`. On, if left out. */
  log?: boolean;
  port?: number;
}

/** With `silently`, Slack changes and its event is lost. */
type Announcement = Route & { silently?: boolean };

/** Starts a strict stand-in for one Slack workspace, on loopback. */
export async function startSlackSimulator(options: SlackSimulatorOptions = {}): Promise<SlackSimulator> {
  const server = createServer({ keepAliveTimeout: 60_000 }).listen(options.port ?? 0, '127.0.0.1');
  await once(server, 'listening');
  return new SlackSimulator(server, options);
}

export class SlackSimulator {
  readonly apiUrl: string;
  readonly workspace: Workspace;
  private readonly stage: Stage;

  constructor(
    private readonly server: Server,
    { users = [], channels = [], groups = {}, scopes, ...options }: SlackSimulatorOptions,
  ) {
    const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    const workspace = new Workspace(options.enterprise, options.orgWide);
    const tickets = new Tickets(workspace);
    const link = new AppLink(server);
    const api = new WebApi(
      { workspace, tickets, scopes, socketUrl: () => `ws://${host}${link.newSocketPath()}` },
      { rateLimits: options.rateLimits ?? false, log: options.log ?? true },
    );
    server.on('request', (request, response) => {
      api.serve(request, response).catch((error) => response.writeHead(400).end(String(error)));
    });
    this.apiUrl = `http://${host}/api/`;
    this.workspace = workspace;
    this.stage = { url: `http://${host}`, workspace, tickets, link, api, emit: this.emit.bind(this) };
    for (const user of users) this.addUser(user);
    for (const channel of channels) this.addChannel(channel);
    for (const [id, members] of Object.entries(groups)) workspace.groups.set(id, members);
  }

  settings(transport: 'socket' | 'http' = 'socket') {
    const { botToken, appToken, signingSecret } = CREDENTIALS;
    return { botToken, apiUrl: this.apiUrl, ...(transport === 'socket' ? { appToken } : { signingSecret }) };
  }

  /** The environment that points an app here. Over HTTP, also call `sendTo` once the app listens. */
  env(transport: 'socket' | 'http' = 'socket'): Record<string, string> {
    const { botToken, appToken, signingSecret } = CREDENTIALS;
    return {
      SLACK_API_URL: this.apiUrl,
      SLACK_BOT_TOKEN: botToken,
      ...(transport === 'socket' ? { SLACK_APP_TOKEN: appToken } : { SLACK_SIGNING_SECRET: signingSecret }),
    };
  }

  /** Sets the app's request URL, such as `http://127.0.0.1:3000/slack/events`. With none, sockets are used. */
  sendTo(requestUrl: string | undefined): void {
    this.stage.link.requestUrl = requestUrl;
  }

  as(user: string): Person {
    return new Person(user, this.stage);
  }

  /** The messages that everyone in a conversation sees, oldest first. */
  messages(conversation: string): Surface[] {
    return [...this.workspace.conversation(conversation).timeline.values()].filter(
      ({ kind }) => kind === 'message',
    );
  }

  get requests(): Received[] {
    return this.stage.api.requests;
  }

  get sockets(): number {
    return this.stage.link.sockets;
  }

  /** Hears of each message, modal and Home tab that is drawn or removed. Returns the way to stop. */
  subscribe(listener: (surface: Surface) => void): () => void {
    this.workspace.on('change', listener);
    return () => void this.workspace.off('change', listener);
  }

  /** Resolves with the first truthy result of `look`, which runs now and after every change. */
  until<T>(look: () => T, timeoutMs = 10_000): Promise<NonNullable<T>> {
    const late = new Error(`Slack never showed: ${look}`);
    return new Promise((resolve, reject) => {
      const finish = (settle: () => void) => {
        clearTimeout(timer);
        unsubscribe();
        settle();
      };
      const check = () => {
        try {
          const found = look();
          if (found) finish(() => resolve(found));
        } catch (error) {
          finish(() => reject(error));
        }
      };
      const timer = setTimeout(finish, timeoutMs, () => reject(late));
      const unsubscribe = this.subscribe(check);
      check();
    });
  }

  addUser(user: User): void {
    this.workspace.users.set(user.id, user);
  }

  addChannel(channel: Channel): void {
    this.workspace.addChannel(channel);
  }

  join(channel: string, user: string, how?: Announcement) {
    this.workspace.conversation(channel).members.add(user);
    return this.announce({ type: 'member_joined_channel', channel, user }, how);
  }

  leave(channel: string, user: string, how?: Announcement) {
    this.workspace.conversation(channel).members.delete(user);
    return this.announce({ type: 'member_left_channel', channel, user }, how);
  }

  /** Shares a channel with another organisation. */
  share(channel: string, how?: Announcement) {
    this.changeChannel(channel, { shared: 'external' });
    return this.announce({ type: 'channel_shared', channel, connected_team_id: 'T0FOREIGN' }, how);
  }

  /** Invites another organisation to an old private channel, which gives it a new id. */
  invite(old_channel_id: string, new_channel_id: string, how?: Announcement) {
    this.workspace.changeId(old_channel_id, new_channel_id);
    this.changeChannel(new_channel_id, { shared: 'pending' });
    return this.announce({ type: 'channel_id_changed', old_channel_id, new_channel_id }, how);
  }

  /** Changes a channel with no event. */
  changeChannel(channel: string, change: Omit<Channel, 'id' | 'members'>): void {
    Object.assign(this.workspace.conversation(channel), change);
  }

  changeUser(id: string, kind: User['kind'], how?: Announcement) {
    const user = { ...this.workspace.users.get(id), id, kind };
    this.addUser(user);
    return this.announce({ type: 'user_change', user: this.workspace.describeUser(user) }, how);
  }

  setGroup(id: string, members: string[], how?: Announcement) {
    this.workspace.groups.set(id, members);
    return this.announce({ type: 'subteam_members_changed', subteam_id: id, team_id: TEAM }, how);
  }

  deleteMessage(message: Surface): void {
    this.workspace.remove(message);
  }

  /** Sends any Events API event, once. */
  emit(event: Args, route?: Route): Promise<Ack> {
    const event_id = this.workspace.newId('Ev');
    const payload = { type: 'event_callback', team_id: TEAM, api_app_id: APP.id, event_id, event };
    return this.stage.link.send('events_api', payload, route);
  }

  /** Sends a payload exactly as it is given. */
  send(envelope: Envelope, payload: Args): Promise<Ack> {
    return this.stage.link.send(envelope, payload);
  }

  /** Makes the next matching requests fail. Returns the function that lifts the fault. */
  fail(fault: Fault): () => void {
    return this.stage.api.faults.plant(fault);
  }

  /** Drops every socket and answers 503 until the returned function is called. */
  outage(): () => void {
    this.stage.api.down = true;
    this.dropSockets();
    return () => {
      this.stage.api.down = false;
    };
  }

  dropSockets(): void {
    this.stage.link.dropSockets();
  }

  /** Asks the app to move to new sockets, as Slack does every few hours. */
  refreshSockets(): void {
    this.stage.link.refreshSockets();
  }

  enforceRateLimits(enforced: boolean): void {
    this.stage.api.options.rateLimits = enforced;
  }

  /** Ages triggers, response URLs and rate limits. */
  advance(ms: number): void {
    this.workspace.skewMs += ms;
  }

  async close(): Promise<void> {
    this.stage.link.close();
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
  }

  private async announce(event: Args, how: Announcement = {}): Promise<Ack | undefined> {
    return how.silently ? undefined : this.emit(event, how);
  }
}
