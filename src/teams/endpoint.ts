import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import { type Activity, activitySchema, tenantsOf } from './activity.ts';
import type { Adapter, Answer } from './adapter.ts';
import type { Cloud } from './cloud.ts';

const MOST_BYTES = 1024 * 1024;

interface Parts {
  cloud: Cloud;
  adapter: Adapter;
  log: Logger;
  /** Gets only activities that passed every check, with the time at which each arrived. */
  handle(activity: Activity, arrived: number): Promise<Answer>;
}

async function readBody(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MOST_BYTES) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function parse(body: string): Activity | undefined {
  try {
    return activitySchema.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}

/** Only a channel of this tenant's can hold people from another. */
function isHostedBy(tenantId: string, activity: Activity): boolean {
  const { conversation } = activity;
  if (conversation.conversationType === 'channel' && conversation.tenantId === tenantId) return true;
  const tenants = tenantsOf(activity);
  return tenants.length > 0 && tenants.every((tenant) => tenant === tenantId);
}

/** `POST /api/messages`. */
export function createEndpoint({ cloud, adapter, log, handle }: Parts) {
  function refuse(status: number, reason: string): Answer {
    log.warn({ status, reason }, 'Refused a request to the Teams endpoint');
    return { status, body: { error: reason } };
  }

  async function answer(request: IncomingMessage): Promise<Answer> {
    const arrived = performance.now();
    const { authorization } = request.headers;
    if (!authorization) return refuse(401, 'There is no token');
    const body = await readBody(request);
    if (body === undefined) return refuse(413, 'The body is over 1 MiB');
    const activity = parse(body);
    if (!activity) return refuse(400, 'The body is not an activity');
    // Some channel ids make botbuilder fetch keys from elsewhere, so this comes before the token.
    if (activity.channelId !== 'msteams') return refuse(403, 'Only the Teams channel is served');
    if (!cloud.trusts(activity.serviceUrl))
      return refuse(403, 'The service URL is not in TEAMS_SERVICE_HOSTS');
    const answered = await adapter.receive(authorization, activity, async () =>
      isHostedBy(cloud.tenantId, activity)
        ? handle(activity, arrived)
        : refuse(403, 'The tenant is not TEAMS_TENANT_ID'),
    );
    return answered.status === 401
      ? refuse(401, 'The token is not one from Teams for TEAMS_APP_ID')
      : answered;
  }

  return async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { status, body } = await answer(request).catch((error): Answer => {
      log.error({ err: error }, 'Could not take an activity from Teams');
      return { status: 503 };
    });
    request.resume();
    response
      .writeHead(status, body && { 'content-type': 'application/json' })
      .end(body && JSON.stringify(body));
  };
}
