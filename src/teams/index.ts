import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import { Budget } from '../chat/delivery/budget.ts';
import { whetherAnswering } from '../chat/health.ts';
import { type ChatHandlers, DeliveryError, type Platform, type TeamsStore } from '../chat/platform.ts';
import type { TeamsSettings } from '../config/settings.ts';
import { Network } from '../network/index.ts';
import { Activities } from './activities.ts';
import { Adapter } from './adapter.ts';
import { Cards } from './cards.ts';
import { cloudOf } from './cloud.ts';
import { Connector } from './connector.ts';
import { diagnose, loginProblem } from './diagnose.ts';
import { Directory } from './directory.ts';
import { createEndpoint } from './endpoint.ts';
import { TEAMS_LIMITS } from './limits.ts';
import { Replies } from './replies.ts';
import { Roster } from './roster.ts';

export interface Teams extends Platform {
  start(handlers: ChatHandlers): Promise<void>;
  /** Rejects if Microsoft refuses the login, and not if it is only out of reach. */
  requireLogin(): Promise<void>;
  /** Lets the presses and commands that are under way finish first. */
  stop(): Promise<void>;
  /** Serves `POST /api/messages`. It reads the body itself, and never rejects. */
  requestListener(request: IncomingMessage, response: ServerResponse): Promise<void>;
}

export function createTeams(options: { settings: TeamsSettings; store: TeamsStore; log: Logger }): Teams {
  const { store, log } = options;
  const cloud = cloudOf(options.settings);
  const connector = new Connector(cloud, new Network(options.settings.proxy));
  const answers = whetherAnswering(() => connector.answers());
  const directory = new Directory(cloud, store, connector);
  const budget = new Budget(TEAMS_LIMITS);
  const roster = new Roster(cloud.tenantId, connector, directory, budget, log);
  const cards = new Cards(connector, directory, roster, log);
  let activities: Activities | undefined;

  return {
    name: 'teams',
    budget,
    post: (conversation, view, _key, tag, thread) => cards.post(conversation, view, tag, thread?.root),
    update: (conversation, message, view) => cards.update(conversation, message, view),
    delete: async (conversation, message) =>
      connector.delete(await directory.addressOf(conversation), message),
    directConversation: (user) => directory.chatWith(user),
    readers: (conversation) => roster.readers(conversation),
    isMember: (conversation, user) => roster.isMember(conversation, user),
    forgetReaders: (conversation) => roster.forget(conversation),
    userGroups: async (teams = []) =>
      new Map(await Promise.all(teams.map(async (team) => [team, await roster.fullMembers(team)] as const))),
    diagnose: (config) => diagnose(config, cloud, connector, directory),
    connected: async () => activities !== undefined && answers(),
    requestListener: createEndpoint({
      cloud,
      log,
      adapter: new Adapter(cloud, () => connector.signingKeys()),
      handle: async (activity, arrived) => activities?.take(activity, arrived) ?? { status: 503 },
    }),
    async start(handlers) {
      const replies = new Replies(connector, directory, budget, handlers, log);
      activities = new Activities({ handlers, store, directory, roster, replies, log });
      // So that the first card does not wait for a login.
      connector.token().catch(() => {});
    },
    async requireLogin() {
      await connector.token().catch((error) => {
        if (error instanceof DeliveryError && error.failure === 'refused')
          throw new Error(loginProblem(cloud, error.code));
      });
    },
    async stop() {
      const last = activities;
      activities = undefined;
      await last?.settle();
      await connector.close();
    },
  };
}
