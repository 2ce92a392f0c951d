import { PLATFORMS, type PlatformName } from '../../config/schema/people.ts';
import { topics } from '../../operations/core/signals.ts';
import {
  audienceChecksDue,
  conversationsExposed,
  conversationsNoted,
  enqueue,
  type JobHandler,
  noteConversation,
  takeAudienceCheck,
} from '../../operations/outbox.ts';
import { backoffMs, PRIORITY, type Priority } from '../../rules/jobs.ts';
import { sharedAudience } from '../audiences.ts';
import type { Chat } from '../feature.ts';
import type { Platform, Readers } from '../platform.ts';
import { redrawExposed, TAKEDOWN } from './takedown.ts';

/** How many conversations the audience check asks about in a minute, between all replicas. */
const CHECKS_A_MINUTE = { slack: 50, teams: 100 };
/** Of those, how many get the scarcer lookup too, which finds an invitation before anyone has accepted it. */
const CHECKS_IN_FULL = 20;
/** A little under a minute, so that each replica's sweep finds its own last turn over. */
const CHECKED_FOR_MS = 55_000;
/** Jobs that wait for spare lookups come back at random within this time. */
const SPARE_WITHIN_MS = 60_000;
const MOST_FAILED_LOOKUPS = 3;
/** By then every replica draws by a new config. */
const CONFIG_SPREADS_MS = 2_000;

/** Who reads a conversation, or any, may have changed. Every replica forgets what it knew of them. */
export async function readersChanged(
  chat: Chat,
  platform: PlatformName,
  conversation?: string,
): Promise<void> {
  chat.platforms[platform]?.forgetReaders(conversation);
  chat.core.signals.send(topics.readers(platform, conversation));
  if (conversation !== undefined) return checkAudiences(chat, platform, [conversation]);
  await checkAudiences(chat, platform, await conversationsExposed(chat.core, platform), PRIORITY.normal);
}

const checkAudiences = (
  { core }: Chat,
  platform: PlatformName,
  conversations: string[],
  priority: Priority = PRIORITY.takedown,
): Promise<void> =>
  enqueue(
    core,
    conversations.map((one) => ({ kind: 'audience', subject: `${platform}/${one}`, ...TAKEDOWN, priority })),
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

/**
 * Platforms lose events and configs change, so each conversation that shows anything is also looked at in turn,
 * with lookups that new cards can spare.
 */
export async function checkAllAudiences(chat: Chat): Promise<void> {
  await redrawReassigned(chat);
  await Promise.all(Object.values(chat.platforms).map((platform) => checkThoseDue(chat, platform)));
}

async function checkThoseDue(chat: Chat, platform: Platform): Promise<void> {
  const { core } = chat;
  const { name, budget } = platform;
  const since = core.store.now() - CHECKED_FOR_MS;
  const due = await audienceChecksDue(core, name, since, CHECKS_A_MINUTE[name]);
  for (const [place, conversation] of due.entries()) {
    if (core.signals.draining) return;
    if (budget.isScarce('roster', conversation)) continue;
    if (!(await takeAudienceCheck(core, name, conversation, since))) continue;
    const inFull = place < CHECKS_IN_FULL && budget.hasSpare('readers', conversation);
    const readers = await readersOf(platform, conversation, inFull);
    // As if the event had come: a replica that still trusted its own lookup would redraw nothing.
    if (readers !== 'unknown' && isWide(chat, name, conversation, readers))
      await readersChanged(chat, name, conversation);
  }
}

const readersOf = (platform: Platform, conversation: string, inFull: boolean): Promise<Readers> =>
  !inFull && platform.listedReaders ? platform.listedReaders(conversation) : platform.readers(conversation);

/**
 * The handler of `audience` jobs. One that is no takedown is one of all, after a change to some person. The list
 * of members shows that, and it leaves lookups for new cards.
 */
export const redrawIfWider =
  (chat: Chat): JobHandler =>
  async ({ subject, failures, priority }) => {
    const cut = subject.indexOf('/');
    const platform = chat.platforms[subject.slice(0, cut) as PlatformName];
    const conversation = subject.slice(cut + 1);
    if (!platform) return undefined;
    const isOneOfAll = priority !== PRIORITY.takedown;
    const givesWay = () => isOneOfAll && platform.budget.isScarce('roster', conversation);
    const later = { retryInMs: Math.random() * SPARE_WITHIN_MS, error: 'rate_limited', deferred: true };

    if (givesWay()) return later;
    platform.forgetReaders(conversation);
    const readers = await readersOf(platform, conversation, !isOneOfAll);
    if (readers === 'unknown' && givesWay()) return later;
    if (readers === 'unknown' && failures < MOST_FAILED_LOOKUPS) return { retryInMs: backoffMs(failures) };
    if (readers === 'members' && !isWide(chat, platform.name, conversation, readers)) return undefined;
    await redrawExposed(chat, platform, conversation);
    return undefined;
  };

/** A channel's text is for that channel, so it must not stay in a conversation that has become another's. */
export async function redrawReassigned(chat: Chat): Promise<void> {
  const { config } = chat.core.rulebook;
  const noted = await conversationsNoted(chat.core);
  const names = new Map(
    noted.map(({ platform, conversation, channel }) => [`${platform}/${conversation}`, channel]),
  );
  for (const edge of Object.values(chat.platforms)) {
    const platform = edge.name;
    for (const [name, { [platform]: conversation }] of Object.entries(config.channels)) {
      if (!conversation) continue;
      const former = names.get(`${platform}/${conversation}`);
      if (former === name) continue;
      if (former !== undefined) await redrawExposed(chat, edge, conversation, CONFIG_SPREADS_MS);
      await noteConversation(chat.core, platform, conversation, name);
    }
  }
}

function isWide({ core }: Chat, platform: PlatformName, conversation: string, readers: Readers): boolean {
  const audience = sharedAudience(core.rulebook, platform, conversation, readers);
  return audience.kind === 'shared' && (audience.readers === 'outsiders' || audience.channel === undefined);
}
