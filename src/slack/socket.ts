import { SocketModeReceiver } from '@slack/bolt';
import { type FetchFunction, WebClient } from '@slack/web-api';
import type { Client } from './client.ts';
import { toDeliveryError } from './errors.ts';

/** Socket Mode, which keeps reconnecting whatever Slack answers. */
export function createSocket(appToken: string, { options, network }: Client) {
  const opener = new WebClient(appToken, options);
  let fail: (error: unknown) => void = () => {};

  // The socket client gives up, with an unhandled rejection, on a network error, an HTTP error or a
  // revoked token. It waits and tries again on any other refusal, so that is all it is ever told.
  const fetch: FetchFunction = async () => {
    const answer = await opener.apps.connections.open().catch((error) => {
      fail(error);
      return { ok: false, error: `${toDeliveryError(error).code}, trying again` };
    });
    return Response.json(answer);
  };
  const receiver = new SocketModeReceiver({
    appToken,
    logger: options.logger,
    // With a dispatcher of its own, the client can close a stalled socket sooner.
    dispatcher: network.proxy && network.dispatcher,
    installerOptions: { clientOptions: { ...options, fetch } },
  });

  return {
    receiver,
    connected: () => receiver.client.websocket?.isActive() ?? false,
    /** Settles as the first try does. After a rejection it goes on trying until the receiver is stopped. */
    connect: () =>
      new Promise((resolve, reject) => {
        fail = reject;
        receiver.client.once('close', () => reject(new Error('The socket closed')));
        receiver.start().then(resolve, reject);
      }),
  };
}
