import type { Rulebook } from '../config/rulebook.ts';
import {
  awaitGroupLookup,
  confirmGroups,
  postponeGroupLookups,
  takeGroupLookup,
  unconfirmGroups,
} from '../operations/setup/user-groups.ts';
import { within } from '../operations/within.ts';
import { GROUPS_TRUSTED_MS, unconfirmedAmong, userGroupsIn } from '../rules/user-groups.ts';
import type { Chat } from './feature.ts';
import { capitalised, listed } from './layout/words.ts';
import { DeliveryError, type Platform } from './platform.ts';

/** However many replicas and clicks there are, these leave a third of Slack's 20 requests a minute for its events. */
const REUSED_FOR_MS = { click: 5_000, idle: 15_000, reload: 0, change: 0 };
/** A stop must not wait on Slack, so a slow lookup goes on behind it. */
const PATIENCE_MS = { click: 1_000, idle: 1_000, reload: 1_000, change: 3_000 };

/** Asks the platforms who is in the user groups that the config names, unless a replica has just done so. */
export async function refreshGroups(chat: Chat, reason: keyof typeof REUSED_FOR_MS): Promise<void> {
  const { core } = chat;
  const now = core.store.now();
  const since = now - REUSED_FOR_MS[reason];
  if (core.setup.groupsConfirmedAt > since || platformsWithGroups(chat).length === 0) return;

  const answered = takeGroupLookup(core, now, since)
    .then((isOurs) => (isOurs ? lookUp(chat, now) : awaitGroupLookup(core, PATIENCE_MS[reason])))
    .catch((err) => core.log.error({ err }, 'Who is in Slack’s user groups could not be stored'));
  await within(PATIENCE_MS[reason], answered);
}

const platformsWithGroups = ({ core, platforms }: Chat): Platform[] =>
  Object.values(platforms).filter(({ name }) => userGroupsIn(core.rulebook.config, name).length > 0);

async function lookUp(chat: Chat, askedAt: number): Promise<void> {
  const { core } = chat;
  const unanswered: string[] = [];
  const answers = await Promise.all(
    platformsWithGroups(chat).map(async (platform) => {
      const ids = userGroupsIn(core.rulebook.config, platform.name);
      try {
        return await platform.userGroups(ids);
      } catch (error) {
        if (!(error instanceof DeliveryError)) throw error;
        core.log.warn(
          { platform: platform.name, code: error.code },
          `${capitalised(platform.name)} did not say who is in its user groups`,
        );
        if (error.retryAfterMs) await postponeGroupLookups(core, core.store.now() + error.retryAfterMs);
        unanswered.push(...ids);
        return undefined;
      }
    }),
  );
  if (answers.some(Boolean))
    await confirmGroups(
      core,
      new Map(answers.flatMap((members) => [...(members ?? [])])),
      askedAt,
      unanswered,
    );
}

/** Keeps the groups confirmed, or else takes back what their members were shown. */
export async function tendGroups(chat: Chat): Promise<void> {
  const { core } = chat;
  await refreshGroups(chat, 'idle');
  await unconfirmGroups(core, userGroupsIn(core.rulebook.config), core.store.now() - GROUPS_TRUSTED_MS);
}

/** What Slack last said of this group is now known to be wrong, so it does not outlast a lookup that fails. */
export async function groupChanged(chat: Chat, id: string): Promise<void> {
  const { core } = chat;
  if (!userGroupsIn(core.rulebook.config).includes(id)) return;
  const changedAt = core.store.now();
  await refreshGroups(chat, 'change');
  await unconfirmGroups(core, [id], changedAt);
}

/** For someone who lacks rights that they had, and may well have again. */
export function whyUnconfirmed(rulebook: Rulebook, person: string): string | undefined {
  const groups = unconfirmedAmong(rulebook, Object.keys(rulebook.config.groups)).filter((name) =>
    rulebook.lastKnown.directory.peopleIn([name]).includes(person),
  );
  const silent = rulebook.directory.userGroupOf(groups[0] ?? '')?.platform;
  if (!silent) return undefined;
  return `${capitalised(silent)} did not say who is in ${listed(groups)}, so for now that gives you no rights. Try again in a minute.`;
}
