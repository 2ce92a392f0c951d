import { mayKnowOf } from '../../audience/audience.ts';
import { cancellationSheet } from '../../operations/sheets/cancellation.ts';
import { countOf } from '../../rules/groups.ts';
import { type Planner, toChannel, toPeople } from '../delivery/plan.ts';
import { aside, buttons, counted, listed, present, text } from '../layout/words.ts';
import type { View } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { lineOfTask, timelineButton } from './entry.ts';

/** Tells a person that others cancelled what they had started. One message covers a minute, however many tasks. */
export const planCancelled: Planner = async (chat, subject) => {
  const cut = subject.lastIndexOf('/');
  const owner = subject.slice(0, cut);
  const { all, first } = await cancellationSheet(chat.core, owner, Number(subject.slice(cut + 1)));

  function view(context: ViewContext): View {
    const known = all.filter(({ home }) => mayKnowOf(context.audience, home));
    const [one] = known;
    if (!one) return { title: 'Cancelled tasks', blocks: [aside('They are no longer shown here.')] };
    const who = listed([...new Set(known.map(({ by }) => by))]);
    // A task whose write may yet happen, or may have, is never called cancelled.
    const did = known.every(({ ended }) => ended) ? 'cancelled' : 'asked to cancel';
    const count = countOf(known);
    const what = count > 1 ? `${count} of your tasks` : `your task ${one.ref}`;
    const some = first.filter(({ home }) => mayKnowOf(context.audience, home));
    const refs = [...new Set([...some, ...known].map(({ ref }) => ref))];
    const others = count > refs.length && counted(count - refs.length, 'other');
    const shown = context.reader ? some : [];
    const rest = count - shown.length;
    return {
      title: `${who} ${did} ${what}`,
      blocks: present(
        !context.reader && text(...context.mentions([owner]), `: ${listed(present(...refs, others))}.`),
        ...shown.flatMap((task) => [
          text(...lineOfTask(context, task, true)),
          buttons(timelineButton(context, task.ref)),
        ]),
        shown.length > 0 && rest > 0 && aside(`And ${counted(rest, 'other')}.`),
        rest > 0 && buttons(context.button('Ended tasks', ['ended', ''])),
      ),
    };
  }
  // Teams lets a bot write only to those who have added it.
  const channels = new Set(all.flatMap(({ home }) => (home.label.level === 'private' ? [] : home.channel)));
  const instead = [...channels].flatMap((channel) => toChannel(chat, channel));
  return {
    view,
    destinations: toPeople(chat, [owner]),
    instead: (failed) => instead.filter(({ platform }) => platform === failed.platform),
    wanted: all.length > 0,
  };
};
