import type { Audience } from '../audience/audience.ts';
import type { Rulebook } from '../config/rulebook.ts';
import type { PlatformName } from '../config/schema/people.ts';
import { within } from '../operations/within.ts';
import type { Chat, Visit } from './feature.ts';
import type { Place, Readers, Sender } from './platform.ts';
import { ViewContext } from './view-context.ts';

/** A stop is confirmed within three seconds, whatever the platform's lookups do. */
const RECEIPT_PATIENCE_MS = 1_000;

/** `outsiders: allowed` trusts a channel's guests. It never trusts another organisation or a failed lookup. */
export function sharedAudience(
  rulebook: Rulebook,
  platform: PlatformName,
  conversation: string,
  readers: Readers,
): Audience {
  const channel = rulebook.directory.channelAt(platform, conversation);
  const trusted = readers === 'guests' && trustsGuests(rulebook, channel);
  return {
    kind: 'shared',
    channel,
    readers: readers === 'members' ? readers : trusted ? 'trusted' : 'outsiders',
  };
}

export const personAudience = (person: string, member = false, dialog = false): Audience => ({
  kind: 'person',
  person,
  member,
  channels: [],
  dialog,
});

const trustsGuests = ({ config }: Rulebook, channel: string | undefined): boolean =>
  channel !== undefined && config.channels[channel]?.outsiders === 'allowed';

/** Without `canOpenDialog`, a private view may be posted or stay on the Home tab, so it gets no secret. */
export function visitOf(
  chat: Chat,
  person: string,
  sender: Sender | undefined,
  place: Place,
  canOpenDialog = false,
): Visit {
  const { core } = chat;
  const platform = sender && chat.platforms[sender.platform];
  const member = sender?.membership === 'member';

  const drawn: ViewContext[] = [];

  function contextFor(audience: Audience): ViewContext {
    const context = new ViewContext(core, audience);
    drawn.push(context);
    return context;
  }

  async function reads(channel: string): Promise<boolean> {
    const conversation = sender && core.rulebook.config.channels[channel]?.[sender.platform];
    if (!platform || !conversation || !(member || trustsGuests(core.rulebook, channel))) return false;
    return platform.isMember(conversation, sender.user);
  }

  async function audience(channels: (string | null)[] = []): Promise<Audience> {
    if (platform && place.kind === 'shared') {
      return sharedAudience(
        core.rulebook,
        platform.name,
        place.conversation,
        await platform.readers(place.conversation),
      );
    }
    const named = [...new Set(channels)].filter((channel) => channel !== null);
    const read = await Promise.all(named.map(reads));
    return { kind: 'person', person, member, channels: named.filter((_, index) => read[index]) };
  }

  async function promptly(): Promise<ViewContext> {
    if (!platform || place.kind !== 'shared') return contextFor(await audience());
    const readers = (await within(RECEIPT_PATIENCE_MS, platform.readers(place.conversation))) ?? 'unknown';
    return contextFor(sharedAudience(core.rulebook, platform.name, place.conversation, readers));
  }

  return {
    here: async (channels) => contextFor(await audience(channels)),
    needsWatching: () => drawn.some((context) => context.needsWatching),
    privately: () => new ViewContext(core, personAudience(person, member, canOpenDialog)),
    ...chat,
    ...{ person, sender, place, audience, promptly },
  };
}
