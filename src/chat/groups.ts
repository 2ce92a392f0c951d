import { learn } from '../operations/activate.ts';
import { within } from '../operations/within.ts';
import { Problem } from '../wire/problems.ts';
import type { Chat } from './feature.ts';

/** A stop must not wait on Slack, so a slow lookup goes on behind it. */
const PATIENCE_MS = 1_000;
const TRUSTED_FOR_MS = 60_000;

const checkedAt = new WeakMap<Chat['platforms'], Map<string, number>>();

/** Asks Slack who is in each user group that the config names, and stores any change for all replicas. */
export async function refreshGroups({ core, platforms }: Chat, reusedForMs = 5_000): Promise<void> {
  const { config, directory } = core.rulebook;
  const groups = Object.keys(config.groups).flatMap((name) => directory.slackGroupOf(name) ?? []);
  if (groups.length === 0 || !platforms.slack) return;
  const checked = checkedAt.get(platforms) ?? new Map<string, number>();
  checkedAt.set(platforms, checked);
  if (groups.every((group) => core.store.now() - (checked.get(group) ?? 0) < reusedForMs)) return;

  async function lookUp() {
    const members = await platforms.slack?.userGroups?.();
    for (const group of groups) {
      await learn(core, 'slackGroups', group, members?.get(group)?.toSorted() ?? []);
      checked.set(group, core.store.now());
    }
  }
  await within(PATIENCE_MS, Promise.allSettled([lookUp()]));
}

/** Refuses someone who approves only through a user group that Slack has not vouched for lately. */
export function refuseIfGroupUnchecked(
  { core, platforms }: Chat,
  person: string,
  approvers: readonly string[],
): void {
  const { directory } = core.rulebook;
  const routes = directory.expand(approvers).filter((name) => directory.peopleIn([name]).includes(person));
  const isChecked = (name: string) => {
    const group = directory.slackGroupOf(name);
    return !group || core.store.now() - (checkedAt.get(platforms)?.get(group) ?? 0) < TRUSTED_FOR_MS;
  };
  if (routes.length === 0 || routes.some(isChecked)) return;
  throw new Problem(
    'unavailable',
    `Slack did not say who is in ${routes.join(' or ')}, so nothing was changed. Try again.`,
  );
}
