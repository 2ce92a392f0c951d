import { randomUUID, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { administration } from './administration.ts';
import { Faults } from './faults.ts';
import { RateLimits } from './rate-limits.ts';
import { type Activity, ActivitySender, type SendOptions } from './sender.ts';
import { type Received, type Services, serve } from './server.ts';
import { Tokens } from './tokens.ts';
import { type Change, type Identity, type Manifest, type Message, opaqueId, World } from './world.ts';

export type { Dialog, Person } from './person.ts';
export type { Message } from './world.ts';

export interface TeamsSimulatorOptions extends Partial<Identity> {
  /** The bot's messaging endpoint, ending in `/api/messages`. It can be set later. */
  botUrl?: string;
  port?: number;
  /** That of the installed app. Default: one that allows everything. */
  manifest?: Manifest;
  /** Microsoft's published rate limits. Default true. */
  rateLimits?: boolean;
  /** Keeps all that the bot sends in `log`. Default true. */
  log?: boolean;
}

/** One Microsoft 365 tenant on loopback: its login, its signing keys, its connector and its people. */
export async function startTeamsSimulator(options: TeamsSimulatorOptions = {}) {
  const { appId = randomUUID(), appPassword = `sample-${opaqueId()}`, tenantId = randomUUID() } = options;
  const world = new World({ appId, appPassword, tenantId }, options.manifest);
  const log: Received[] = [];
  const services: Services = {
    world,
    tokens: new Tokens(world.identity),
    faults: new Faults(),
    rateLimits: new RateLimits(options.rateLimits ?? true),
    record: (received) => void (options.log !== false && log.push(received)),
  };
  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    serve(services, request, response).catch(() => response.destroy());
  });
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const sender = new ActivitySender(services, `http://${host}/amer/`, options.botUrl);
  const loginUrl = `http://${host}/login`;
  // botbuilder caches keys by this URL for the life of the process, and ports get reused.
  const openIdUrl = `http://${host}/openid/${opaqueId()}`;

  return {
    ...administration(world, sender),
    /** The environment that points Signoff here. */
    env: {
      TEAMS_APP_ID: appId,
      TEAMS_APP_PASSWORD: appPassword,
      TEAMS_TENANT_ID: tenantId,
      TEAMS_LOGIN_URL: loginUrl,
      TEAMS_OPENID_URL: openIdUrl,
      TEAMS_SERVICE_HOSTS: host,
    },
    settings: { appId, appPassword, tenantId, loginUrl, openIdUrl, serviceHosts: [host] },
    conversations: world.conversations as ReadonlyMap<string, Message['conversation']>,
    log,
    faults: services.faults,
    setBotUrl(url: string) {
      sender.botUrl = url;
    },
    setRateLimits(enabled: boolean) {
      services.rateLimits.enabled = enabled;
    },
    /** Changes the service URL of later activities, as when a tenant moves. */
    setRegion(region: string) {
      sender.serviceUrl = `http://${host}/${region}/`;
    },
    uploadCertificate: (pem: string) => void services.tokens.certificates.push(new X509Certificate(pem)),
    revokeBotTokens: () => services.tokens.revokeAll(),
    deleteMessage: (message: Message) => world.remove(message),
    /** Signs and delivers an activity of the caller's own making. */
    send: (activity: Activity, how?: SendOptions) => sender.send(activity, how),
    /** Returns a function that ends the subscription. */
    onChange(listener: (change: Change) => void): () => void {
      world.listeners.add(listener);
      return () => void world.listeners.delete(listener);
    },
    async stop() {
      server.close().closeAllConnections();
      await sender.close();
    },
  };
}
