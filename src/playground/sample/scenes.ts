import type { Script } from '../stage.ts';
import { announcement, apology, deletion, deployment, fileEdit, refund, schedule } from './calls.ts';
import { connectAsYourself } from './connect.ts';
import { checkLive } from './live-check.ts';
import { fixRounding } from './session.ts';
import { bookMeetings, chaseInvoices, matchPayment, planTrip, timeOut } from './work.ts';

const BURST = 30;

const inBilling = { as: 'ana', place: '#billing' };
const inSupport = { as: 'ana', place: '#support' };

/** The first one plays as the playground starts. A test follows each hint's marks, on both platforms. */
export const SCRIPTS: Script[] = [
  {
    id: 'refund',
    title: 'A refund that needs approval',
    ...inBilling,
    hint: 'A rule let a small refund through. This one waits for you: press [Approve] in Slack or in Teams, and both cards follow.',
    async play({ agents }) {
      await agents.ask(refund(18, 'The parcel came late.'));
      await agents.ask(refund(120, 'The customer was charged twice.'));
    },
  },
  {
    id: 'quorum',
    title: 'A large one that needs two people',
    ...inBilling,
    hint: 'Press [More], write a note and [Approve]. Then become <ben>, read the note in [Review] and [Approve] too. The agent gets the note.',
    play: ({ agents }) => agents.ask(refund(4800, 'The yearly plan was cancelled in its first week.')),
  },
  {
    id: 'edit',
    title: 'A file edit to review',
    as: 'oli',
    place: 'direct',
    hint: 'One line changes, so the card shows a diff. See the [Full text], go on to [Review], and [Approve].',
    play: ({ agents }) => agents.ask(fileEdit()),
  },
  {
    id: 'secret',
    title: 'A command with a password in it',
    as: 'oli',
    place: 'home',
    hint: 'The password is masked everywhere but in [Review]. Press [Approve] there and [Close]: the call no longer waits for you.',
    play: ({ agents }) => agents.ask(deployment()),
  },
  {
    id: 'session',
    title: 'A coding session',
    as: 'ben',
    place: 'direct',
    hint: 'Press [Allow for this session] once, and the edits and tests that follow ask nobody. The “git push” still asks: [Approve] it.',
    play: fixRounding,
  },
  {
    id: 'destructive',
    title: 'A deletion, with its plan',
    ...inBilling,
    hint: 'No rule can allow a destructive call, so a person always sees what would go. Press [Deny], and the agent is told.',
    play: ({ agents }) => agents.ask(deletion()),
  },
  {
    id: 'guest',
    title: 'An email that a guest may not read',
    as: 'gus',
    place: '#partners',
    hint: 'You are a guest, so the card holds the email back and [Review] refuses you. As <ana>, [Review] shows it all, and you can [Approve].',
    play({ agents }) {
      const call = apology();
      const request = { outcome: 'Settle a complaint', channel: 'partners', notify: 'none' as const };
      return agents.startTask('mailer', request, async (task) => {
        const sent = await agents.ask({ ...call, call_id: `email-${task.record.ref}` }, task);
        return { outcome: sent ? 'succeeded' : 'failed' };
      });
    },
  },
  {
    id: 'task',
    title: 'A long task to pause or cancel',
    as: 'oli',
    place: '#billing',
    hint: 'You are on call. [Pause] the task and [Resume] it. Then type {/cancel} and press [Cancel collector], which waits for your [Yes].',
    play: ({ agents }) =>
      agents.startTask(
        'collector',
        { outcome: 'Chase this month’s overdue invoices', notify: 'all' },
        (task) => chaseInvoices(agents, task),
      ),
  },
  {
    id: 'talk',
    title: 'A question, a reply and a hand-off',
    ...inBilling,
    hint: 'Answer with [Acme GmbH]. Then redirect the task: [Reply], write a few words, [Send] and [Close]. It leaves one step to you: [Done], say how and [Send].',
    play: ({ agents }) =>
      agents.startTask(
        'matcher',
        { outcome: 'Match a payment of 980 EUR to its invoice', notify: 'all' },
        (task) => matchPayment(agents, task),
      ),
  },
  {
    id: 'schedule',
    title: 'A schedule to disable',
    ...inSupport,
    hint: 'Only a person can give an agent a schedule. [Review] this one, [Approve] and [Close]. Then type {/schedule-disable} and [Disable] it.',
    play: ({ agents }) => agents.ask(schedule()),
  },
  {
    id: 'burst',
    title: `A burst of ${BURST} calls`,
    ...inSupport,
    hint: 'A few get cards. Scroll up to “more calls waiting” for the others: [Review], [Approve these], then [Deny the rest], which waits for your [Deny].',
    play: ({ agents }) =>
      Promise.all(Array.from({ length: BURST }, (_, index) => agents.ask(announcement(index)))),
  },
  {
    id: 'unknown',
    title: 'Reminders that may not have gone out',
    ...inBilling,
    hint: 'A mail server timed out six times. Two writes get a message each, and the “more writes” share one. [Review] them, and [Record outcome] for one.',
    play: timeOut,
  },
  {
    id: 'privacy',
    title: 'A task with a private memory',
    as: 'ana',
    place: 'compare',
    hint: 'The task reads something private about ana. From then on it reaches her alone, though cy and gus ask for it by name. [Approve] her ticket.',
    play: planTrip,
  },
  {
    id: 'connect',
    title: 'Connect as yourself',
    as: 'cy',
    place: 'direct',
    hint: 'Your laptop ran signoff login, and its code is typed for you. [Connect] it and [Close]. Its first call then comes to you alone: [Approve] it.',
    play: connectAsYourself,
  },
  {
    id: 'calendar',
    title: 'A calendar event, verified',
    ...inSupport,
    hint: 'An event for colleagues went straight through; this one has an outsider. [Approve], and Signoff creates it and reads it back.',
    play: bookMeetings,
  },
  {
    id: 'check',
    title: 'The check of a new installation',
    as: 'oli',
    place: 'direct',
    hint: 'This is signoff check --live. Do what the last card says, and end with [Say what you see]. The log shows what passed.',
    play: (stage) => checkLive(stage, 'oli'),
  },
];
