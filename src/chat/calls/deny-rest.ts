import type { CallOutline } from '../../operations/sheets/call.ts';
import { firstCallsIn } from '../../operations/sheets/call-groups.ts';
import { countWaiting, waitingFor } from '../../operations/sheets/waiting.ts';
import { digestOf } from '../../policy/digest.ts';
import { countOf } from '../../rules/groups.ts';
import type { ActionHandler, Visit } from '../feature.ts';
import { backToList, bookmarkOf, doneInList } from '../layout/lists.ts';
import { aside, buttons, counted, present, text } from '../layout/words.ts';
import type { Reply } from '../platform.ts';
import type { Block } from '../view.ts';
import { denyEach } from './answers.ts';
import { BATCH_TITLE, MOST_DENIED, samePage } from './batch.ts';
import { noteInput } from './notes.ts';
import { countedByTool } from './summary.ts';

interface Rest {
  /** What waited for the person when their page was first drawn, and still does. */
  calls: CallOutline[];
  /** There may be a thousand refs, so the button holds this in their place. */
  digest: string;
  newer: number;
  /** Those that waited then too, and are more than one press denies. */
  beyond: number;
}

async function restOf({ core, person }: Visit, [agent, newest = '']: string[]): Promise<Rest> {
  const waiting = await waitingFor(core, person, agent || undefined);
  const calls = await firstCallsIn(core, waiting, { upTo: newest }, MOST_DENIED);
  const newer = await countWaiting(core, waiting, { after: newest });
  const beyond = calls.length < MOST_DENIED ? 0 : countOf(waiting) - newer - calls.length;
  return { calls, digest: digestOf(calls.map(({ ref }) => ref)), newer, beyond };
}

export const denyRestForm: ActionHandler = async (visit, page, { note }) =>
  question(visit, page, await restOf(visit, page), note);

/** Denies exactly the calls that the question counted. If they are no longer the same, it asks again. */
export const denyRest: ActionHandler = async (visit, [asked, ...page], { note }) => {
  const rest = await restOf(visit, page);
  if (rest.digest !== asked)
    return question(visit, page, rest, note, 'Nothing was denied, because what waits has changed.');
  const done = await denyEach(visit, rest.calls, note);
  return doneInList(visit.privately(), BATCH_TITLE, done, bookmarkOf(['batch', page[0] ?? '']));
};

async function question(
  visit: Visit,
  page: string[],
  { calls, digest, newer, beyond }: Rest,
  note: string | undefined,
  problem?: string,
): Promise<Reply> {
  if (calls.length === 0) return samePage(visit, page, {});
  const context = visit.privately();
  const count = counted(calls.length, 'call');
  return {
    kind: 'dialog',
    view: {
      title: 'Deny the rest?',
      submit: context.button(`Deny ${count}`, ['deny-rest', digest, ...page], { style: 'danger' }),
      refresh: context.button('Refresh', ['deny-rest-form', ...page]),
      blocks: present<Block>(
        problem && text({ bold: problem }),
        text(`This denies ${count} for good, on every page: ${countedByTool(context, calls)}.`),
        beyond > 0 && aside(`They are the oldest. It leaves ${counted(beyond, 'other')} for another press.`),
        newer > 0 && aside(`It leaves ${counted(newer, 'call')} that arrived since.`),
        noteInput(page[0] || 'the agents', note),
        buttons(backToList(context, bookmarkOf(['batch-page', ...page]))),
      ),
    },
  };
}
