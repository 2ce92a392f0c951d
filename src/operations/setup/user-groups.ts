import { isDeepStrictEqual } from 'node:util';
import { Rulebook } from '../../config/rulebook.ts';
import { digestOf } from '../../policy/digest.ts';
import { GROUPS_TRUSTED_MS, withMembers } from '../../rules/user-groups.ts';
import { confirmGroupsAt, markGroupsAsked } from '../../store/setup.ts';
import type { Core } from '../core/core.ts';
import { topics } from '../core/signals.ts';
import { changeSetup } from './change.ts';

/** True for the one replica that is to ask Slack now, unless any has asked after `since`. */
export const takeGroupLookup = ({ store }: Core, now: number, since: number): Promise<boolean> =>
  markGroupsAsked(store.db, now, since);

/** No replica asks before this time. */
export const postponeGroupLookups = ({ store }: Core, until: number) =>
  markGroupsAsked(store.db, until, until);

/** Waits for the answer to a lookup that is under way in any replica, until that is `patienceMs` old. */
export async function awaitGroupLookup(core: Core, patienceMs: number): Promise<void> {
  const askedAt = (await core.pulse())?.groupsAskedAt ?? 0;
  const isAnswered = () => core.setup.groupsConfirmedAt >= askedAt;
  const ms = askedAt + patienceMs - core.store.now();
  if (isAnswered() || ms <= 0 || ms > 2 * patienceMs) return;
  await core.signals.until([topics.setup], { ms }, () => core.pulse(), isAnswered);
}

/** Stores Slack's answer for all replicas. One that holds no news takes no fence. */
export async function confirmGroups(
  core: Core,
  members: ReadonlyMap<string, string[]>,
  askedAt: number,
  unanswered: string[] = [],
): Promise<void> {
  const { rulebook, setup } = core;
  if (
    isDeepStrictEqual(withMembers(rulebook, members, unanswered), rulebook.learned) &&
    (await confirmGroupsAt(core.store.db, askedAt, setup.revision))
  ) {
    await core.pulse();
    return core.signals.send(topics.setup);
  }
  await changeSetup(core, ({ active, now }) => {
    if (!active || active.groupsConfirmedAt > askedAt) return undefined;
    const before = new Rulebook(active.config, active.version, active.learned);
    const learned = withMembers(active, members, unanswered);
    return {
      rulebook: new Rulebook(active.config, active.version, learned),
      // Replicas stop trusting by the clock, and may have drawn cards that way before anything was stored.
      before: now - active.groupsConfirmedAt > GROUPS_TRUSTED_MS ? before.withoutGroups : before,
      event: { type: 'config.learned', data: { kind: 'slackGroups', digest: digestOf(learned.slackGroups) } },
      changes: { groupsConfirmed: [askedAt] },
    };
  });
}

/** Unless Slack has answered `since` then, takes these groups' rights away and redraws what their members could read. */
export async function unconfirmGroups(core: Core, ids: string[], since: number): Promise<void> {
  const { rulebook, groupsConfirmedAt } = core.setup;
  if (groupsConfirmedAt >= since || !ids.some((id) => id in rulebook.learned.slackGroups)) return;
  await changeSetup(core, ({ active }) => {
    if (!active || active.groupsConfirmedAt >= since) return undefined;
    const before = new Rulebook(active.config, active.version, active.learned);
    const after = before.unconfirming(ids);
    if (after === before) return undefined;
    return { rulebook: after, event: { type: 'config.unconfirmed', data: { groups: ids } } };
  });
}
