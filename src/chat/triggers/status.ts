import { mayKnowOf } from '../../audience/audience.ts';
import {
  openRunsOf,
  type TriggerSheet,
  triggerSheets,
  triggersKnownTo,
} from '../../operations/triggers/sheet.ts';
import { configuredNames } from '../../rules/triggers/trigger.ts';
import type { Visit } from '../feature.ts';
import { fits, type Room, sizeOf } from '../layout/pages.ts';
import { aside, buttons, counted, DIVIDER, present } from '../layout/words.ts';
import { nameAmong, plainName } from '../parse.ts';
import { entryOfTask, isKeeperOf, isWithinReach } from '../tasks/entry.ts';
import type { Block, View } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { entryOfTrigger } from './entry.ts';

const ON_A_PAGE = 6;
const MOST_RUNS = 4;

/** The one that these words name exactly, if it is within the person's reach. */
export async function triggerNamed(visit: Visit, words: string): Promise<TriggerSheet | undefined> {
  const name = nameAmong(words, configuredNames(visit.core.rulebook)) ?? plainName(words).toLowerCase();
  const [trigger] = await triggerSheets(visit.core, { names: [name] });
  if (!trigger) return undefined;
  if (isKeeperOf(visit, trigger)) return trigger;
  return isWithinReach(await visit.here([trigger.home.channel]), visit.person, trigger) ? trigger : undefined;
}

async function entriesOf(
  { core, person }: Visit,
  context: ViewContext,
  triggers: TriggerSheet[],
): Promise<Block[][]> {
  return Promise.all(triggers.map((trigger) => entryOfTrigger(core, context, trigger, person)));
}

/** For `/agent-status`: the next few to run, as many as fit, and the way to the rest. */
export async function firstTriggers(
  visit: Visit,
  context: ViewContext,
  agent: string | undefined,
  most: number,
  room: Room,
) {
  const all = await triggersKnownTo(visit.core, context.audience, agent);
  const entries = await entriesOf(visit, context, all.slice(0, most));
  while (entries.length > 0 && !fits(sizeOf(entries.flat()), room)) entries.pop();
  const more = entries.length < all.length;
  return {
    blocks: present(
      entries.length > 0 && DIVIDER,
      ...entries.flat(),
      more && !visit.sender && aside(`And ${all.length - entries.length} more, by name.`),
    ),
    more: more && context.button(`Schedules and triggers (${all.length})`, ['triggers', agent ?? '']),
  };
}

export async function triggersView(
  visit: Visit,
  context: ViewContext,
  agent: string | undefined,
  page: number,
): Promise<View> {
  const all = await triggersKnownTo(visit.core, context.audience, agent);
  const pages = Math.ceil(all.length / ON_A_PAGE);
  const toPage = (label: string, to: number) => context.button(label, ['triggers', agent ?? '', to]);
  return {
    title: 'Schedules and triggers',
    blocks: present(
      ...(await entriesOf(visit, context, all.slice(page * ON_A_PAGE, (page + 1) * ON_A_PAGE))).flat(),
      aside(page < pages ? `Page ${page + 1} of ${pages}, the next to run first.` : 'There are no more.'),
      buttons(page > 0 && toPage('Back', page - 1), page + 1 < pages && toPage('Next', page + 1)),
    ),
  };
}

/** One schedule or trigger, with its runs that have not ended. */
export async function triggerView(visit: Visit, context: ViewContext, trigger: TriggerSheet): Promise<View> {
  const { runs, total } = await openRunsOf(
    visit.core,
    trigger,
    (home) => mayKnowOf(context.audience, home),
    MOST_RUNS,
  );
  return {
    title: `The ${trigger.kind} ${trigger.name}`,
    blocks: present(
      ...(await entryOfTrigger(visit.core, context, trigger, visit.person)),
      ...runs.flatMap((run) => entryOfTask(context, run, visit.person)),
      total > runs.length && aside(`And ${counted(total - runs.length, 'more run')}.`),
    ),
  };
}
