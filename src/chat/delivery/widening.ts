import { PLATFORMS, type PlatformName } from '../../config/schema/people.ts';
import { topics } from '../../operations/core/signals.ts';
import {
  conversationsExposed,
  conversationsNoted,
  enqueue,
  type JobHandler,
  noteConversation,
  subjectsExposedIn,
} from '../../operations/outbox.ts';
import { SIGNOFF } from '../../rules/changes.ts';
import { backoffMs, PRIORITY } from '../../rules/jobs.ts';
import { sharedAudience } from '../audiences.ts';
import type { Chat } from '../feature.ts';
import type { Readers } from '../platform.ts';

/** The newest are redrawn at once, and the rest slowly enough that live cards can still be edited. */
const AT_ONCE = 30;
const SPACING_MS = 2_000;
const MOST_FAILED_LOOKUPS = 3;
/** By then every replica draws by a new config. */
const CONFIG_SPREADS_MS = 2_000;
/** These jobs wait behind no agent's. */
const TAKEDOWN = { agent: SIGNOFF, priority: PRIORITY.takedown };

/** Who reads a conversation, or any, may have changed. Every replica forgets what it knew of them. */
export async function readersChanged(
  chat: Chat,
  platform: PlatformName,
  conversation?: string,
): Promise<void> {
  chat.platforms[platform]?.forgetReaders(conversation);
  chat.core.signals.send(topics.readers(platform, conversation));
  const conversations =
    conversation === undefined ? await conversationsExposed(chat.core, platform) : [conversation];
  await checkAudiences(chat, platform, conversations);
}

const checkAudiences = ({ core }: Chat, platform: PlatformName, conversations: string[]): Promise<void> =>
  enqueue(
    core,
    conversations.map((one) => ({ kind: 'audience', subject: `${platform}/${one}`, ...TAKEDOWN })),
  );

export function forgetReadersOnHints({ core, platforms }: Chat): void {
  core.signals.observe((topic) => {
    for (const platform of PLATFORMS) {
      const prefix = topics.readers(platform);
      if (topic.startsWith(prefix))
        platforms[platform]?.forgetReaders(topic.slice(prefix.length) || undefined);
    }
  });
}

/** Platforms lose events and configs change, so each conversation that shows anything is also looked at in turn. */
export async function checkAllAudiences(chat: Chat): Promise<void> {
  await redrawReassigned(chat);
  for (const platform of Object.values(chat.platforms)) {
    for (const conversation of await conversationsExposed(chat.core, platform.name)) {
      const readers = await platform.readers(conversation);
      if (readers !== 'unknown' && isWide(chat, platform.name, conversation, readers)) {
        await checkAudiences(chat, platform.name, [conversation]);
      }
    }
  }
}

/** The handler of `audience` jobs. */
export const redrawIfWider =
  (chat: Chat): JobHandler =>
  async ({ subject, failures }) => {
    const cut = subject.indexOf('/');
    const platform = chat.platforms[subject.slice(0, cut) as PlatformName];
    const conversation = subject.slice(cut + 1);
    if (!platform) return undefined;
    platform.forgetReaders(conversation);
    const readers = await platform.readers(conversation);
    if (readers === 'unknown' && failures < MOST_FAILED_LOOKUPS) return { retryInMs: backoffMs(failures) };
    if (readers === 'members' && !isWide(chat, platform.name, conversation, readers)) return undefined;
    await redrawExposed(chat, platform.name, conversation);
    return undefined;
  };

/** A channel's text is for that channel, so it must not stay in a conversation that has become another's. */
export async function redrawReassigned(chat: Chat): Promise<void> {
  const { config } = chat.core.rulebook;
  const noted = await conversationsNoted(chat.core);
  const names = new Map(
    noted.map(({ platform, conversation, channel }) => [`${platform}/${conversation}`, channel]),
  );
  for (const { name: platform } of Object.values(chat.platforms)) {
    for (const [name, { [platform]: conversation }] of Object.entries(config.channels)) {
      if (!conversation) continue;
      const former = names.get(`${platform}/${conversation}`);
      if (former === name) continue;
      if (former !== undefined) await redrawExposed(chat, platform, conversation, CONFIG_SPREADS_MS);
      await noteConversation(chat.core, platform, conversation, name);
    }
  }
}

async function redrawExposed(
  { core }: Chat,
  platform: PlatformName,
  conversation: string,
  afterMs = 0,
): Promise<void> {
  const subjects = await subjectsExposedIn(core, platform, conversation);
  const delayOf = (index: number) => afterMs + Math.max(0, index - AT_ONCE) * SPACING_MS;
  await enqueue(
    core,
    subjects.map((subject, index) => ({ kind: 'draw', subject, delayMs: delayOf(index), ...TAKEDOWN })),
  );
}

function isWide({ core }: Chat, platform: PlatformName, conversation: string, readers: Readers): boolean {
  const audience = sharedAudience(core.rulebook, platform, conversation, readers);
  return audience.kind === 'shared' && (audience.readers === 'outsiders' || audience.channel === undefined);
}
