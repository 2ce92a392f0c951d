import type { Logger } from 'pino';
import { within } from '../operations/within.ts';
import type { Sweep } from '../worker/ticker.ts';
import type { Conversations } from './conversations.ts';
import { toDeliveryError } from './errors.ts';
import type { Organisation } from './organisation.ts';
import type { People } from './people.ts';
import type { SlackStore } from './store.ts';

/** A server that stops waits for its sweeps, so a slow lookup goes on behind its sweep. */
const PATIENCE_MS = 2_000;
const CHANNEL_EVERY_MS = 60 * 60_000;

interface Parts {
  organisation: Organisation;
  people: People;
  conversations: Conversations;
  store: SlackStore;
  log: Logger;
}

/** The background work that has who is who known before a card needs it. `channels` are those in the config. */
export function upkeep(parts: Parts, channels: () => Promise<string[]>): Sweep[] {
  const { organisation, people, conversations, store, log } = parts;
  let turn = 0;

  /** Installed in one workspace of a Grid, the bot learns of the others' people only from its channels. */
  async function wantNextChannel(): Promise<void> {
    const { enterprise_id, is_enterprise_install } = await organisation.identity();
    if (!enterprise_id || is_enterprise_install) return;
    const all = await channels();
    const channel = all[turn++ % all.length];
    if (channel && (await store.take(`channel/${channel}`, CHANNEL_EVERY_MS)))
      await people.want([...(await conversations.readMembers(channel))]);
  }

  function sweep(name: string, everySeconds: number, work: () => Promise<void>): Sweep {
    let lastCode: string | undefined;
    const report = (code?: string) => {
      if (code && code !== lastCode)
        log.warn({ platform: 'slack', sweep: name, code }, 'Could not learn who is who');
      lastCode = code;
    };
    const attempt = () =>
      work().then(
        () => report(),
        (error) => report(toDeliveryError(error).code),
      );
    return { name, everySeconds, run: () => within(PATIENCE_MS, attempt()) };
  }

  return [
    sweep('slack directory', 1, () => people.listing.advance()),
    sweep('slack channels', 5, wantNextChannel),
    sweep('slack people', 5, () => people.renew()),
  ];
}
