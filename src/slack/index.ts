import type { RequestListener } from 'node:http';
import { App, HTTPReceiver } from '@slack/bolt';
import type { Logger } from 'pino';
import { whetherAnswering } from '../chat/health.ts';
import type { ChatHandlers, Platform } from '../chat/platform.ts';
import type { Config } from '../config/schema/index.ts';
import { within } from '../operations/within.ts';
import type { Sweep } from '../worker/ticker.ts';
import { advise } from './advice.ts';
import { ChannelIds } from './channel-ids.ts';
import { createClient, type SlackSettings } from './client.ts';
import { Conversations } from './conversations.ts';
import { diagnose, tokenProblem } from './diagnose.ts';
import { rethrow, toDeliveryError } from './errors.ts';
import { listen } from './listeners.ts';
import { createMessages } from './messages.ts';
import { Organisation } from './organisation.ts';
import { People } from './people.ts';
import { renderHome } from './render.ts';
import { createSocket } from './socket.ts';
import { memoryStore, type SlackStore } from './store.ts';
import { upkeep } from './upkeep.ts';
import { validate } from './validate.ts';
import { EVENTS_PATH } from './wiring.ts';

const RETRY_MS = 2_000;
/** Longer than any one request, and shorter than a reply may wait for a rate limit. */
const STOP_PATIENCE_MS = 12_000;

export interface Slack extends Required<Platform> {
  /** Rejects if Slack refuses a token. If Slack is only out of reach, it resolves and keeps trying. */
  start(handlers: ChatHandlers): Promise<void>;
  /** Finishes the replies that are under way, then closes every connection. */
  stop(): Promise<void>;
  /** What works, but may not be what was meant, a sentence or two each. */
  advise(config: Config): Promise<string[]>;
  /** They keep who is who known. */
  sweeps: Sweep[];
  /** In HTTP mode only. It takes `POST /slack/events` with the body unread. */
  requestListener?: RequestListener;
}

interface Options {
  settings: SlackSettings;
  commandPrefix: string;
  log: Logger;
  store?: SlackStore;
  /** The ids of the channels in the active config. */
  channels?: () => Promise<string[]>;
}

export function createSlack(options: Options): Slack {
  const { settings, commandPrefix, log, store = memoryStore(), channels = async () => [] } = options;
  const client = createClient(settings, log);
  const { web } = client;
  const organisation = new Organisation(web);
  const people = new People(web, organisation, store);
  const ids = new ChannelIds(store, channels);
  const conversations = new Conversations(web, organisation, people, ids, client.budget, log);
  const parts = { settings, client, store, log, organisation, people, ids, conversations };
  const socket = settings.appToken ? createSocket(settings.appToken, client) : undefined;
  const receiver = socket?.receiver ?? httpReceiver(settings, client.options.logger);
  const answers = whetherAnswering(client.answers);
  const underWay = new Set<Promise<void>>();
  let state: 'new' | 'listening' | 'stopped' = 'new';
  let retry: NodeJS.Timeout | undefined;

  function tolerateOutage(token: Parameters<typeof tokenProblem>[0], error: unknown): void {
    const problem = tokenProblem(token, error);
    if (toDeliveryError(error).failure === 'refused') throw new Error(problem);
    log.warn({ platform: 'slack' }, problem);
  }

  async function identify(): Promise<void> {
    try {
      await organisation.identity();
    } catch (error) {
      if (state === 'stopped') return;
      tolerateOutage('SLACK_BOT_TOKEN', error);
      retry = setTimeout(() => identify().catch(({ message }) => log.error(message)), RETRY_MS);
    }
  }

  async function start(handlers: ChatHandlers): Promise<void> {
    const app = new App({
      receiver,
      // Given a token, Bolt would check it again, and leave the rejection unhandled if that failed.
      authorize: async () => ({}),
      clientOptions: { ...client.options },
      logger: client.options.logger,
      convoStore: false,
      ignoreSelf: false,
    });
    app.use(async ({ next }) => {
      const handling = next().catch((error) => {
        log.warn({ platform: 'slack', code: toDeliveryError(error).code }, 'Could not answer a request');
      });
      underWay.add(handling);
      await handling;
      underWay.delete(handling);
    });
    listen(app, { ...parts, handlers }, commandPrefix);
    state = 'listening';
    try {
      await identify();
      await socket?.connect().catch((error) => tolerateOutage('SLACK_APP_TOKEN', error));
    } catch (error) {
      await stop();
      throw error;
    }
  }

  async function stop(): Promise<void> {
    state = 'stopped';
    clearTimeout(retry);
    await within(STOP_PATIENCE_MS, Promise.all(underWay));
    await socket?.receiver.stop();
    await client.close();
  }

  const requestListener: RequestListener = (request, response) => {
    if (state !== 'listening' || !(receiver instanceof HTTPReceiver))
      return void response.writeHead(503).end();
    // Bolt throws on any other path, such as one that a proxy has prefixed.
    request.url = EVENTS_PATH;
    receiver.requestListener(request, response);
  };

  return {
    name: 'slack',
    budget: client.budget,
    ...createMessages(client, organisation, ids),
    validate: (view, surface) => validate(web, view, surface),
    directConversation: (user) => conversations.direct(user),
    readers: (conversation) => conversations.readers(conversation),
    listedReaders: (conversation) => conversations.listedReaders(conversation),
    isMember: (conversation, user) => conversations.isMember(conversation, user),
    absentFrom: (conversation, users) => conversations.absentFrom(conversation, users),
    forgetReaders: (conversation) => conversations.forget(conversation),
    async publishHome(user, view) {
      await client
        .withFallback(renderHome(view), (form) => web.views.publish({ user_id: user, view: form }))
        .catch(rethrow);
    },
    userGroups: (wanted) => organisation.userGroups(wanted).catch(rethrow),
    whoLeft: (users) => people.whoLeft(users),
    diagnose: (config) => diagnose(parts, config),
    advise: (config) => advise(parts, config),
    sweeps: upkeep(parts, channels),
    connected: async () => state === 'listening' && (socket?.connected() ?? true) && answers(),
    start,
    stop,
    requestListener: socket ? undefined : requestListener,
  };
}

function httpReceiver({ signingSecret }: SlackSettings, logger: App['logger']): HTTPReceiver {
  if (!signingSecret) {
    throw new Error('Slack needs SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP.');
  }
  return new HTTPReceiver({ signingSecret, logger, endpoints: EVENTS_PATH });
}
