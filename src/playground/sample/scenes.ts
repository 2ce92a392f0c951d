import type { Task } from '../../client/task.ts';
import type { Agents } from '../agents.ts';
import type { Script, Stage } from '../stage.ts';

const REMINDERS = 40;
const BURST = 30;

let invoices = 2040;
/** A call that was just denied would be denied again with no card, so each scene has a new invoice. */
const nextInvoice = () => `INV-${++invoices}`;

const refund = (amount: number, summary: string) => ({
  agent: 'biller',
  tool: 'refunds.create',
  args: { invoice: nextInvoice(), amount, currency: 'EUR' },
  summary,
});

const email = (to: string, subject: string, body: string) => ({
  agent: 'mailer',
  tool: 'email.send',
  args: { to, subject, body },
});

/** Saves each step, so that after a pause it goes on where it stopped. */
async function chaseInvoices(agents: Agents, task: Task) {
  for (let sent = Number(task.record.last_verified_step?.snapshot ?? 0); sent < REMINDERS; sent++) {
    const call = { tool: 'invoices.remind', args: { invoice: `INV-${1001 + sent}` } };
    await task.run(call, () => agents.say('biller', `sends reminder ${sent + 1} of ${REMINDERS}`));
    await task.step(`Reminder ${sent + 1} of ${REMINDERS}`, sent + 1);
    await agents.rest(2_500, task);
  }
  return { summary: `Sent ${REMINDERS} reminders.` };
}

/** What an agent does with a task that a person gave it in chat. */
export const takeOrders = (agents: Agents, agent: string) => async (task: Task) => {
  await task.say('I have picked this up. I am a sample agent, so I only pretend to work on it.');
  for (let step = Number(task.record.last_verified_step?.snapshot ?? 0) + 1; step <= 10; step++) {
    await agents.rest(2_500, task);
    await task.step(`Step ${step} of 10`, step);
    agents.say(agent, `does step ${step} of 10`);
  }
  return { summary: 'All ten pretend steps are done.' };
};

async function planTrip(stage: Stage) {
  const { agents, apps } = stage;
  stage.compare({ ana: 'its owner', cy: 'a colleague', gus: 'a guest' });
  const text = 'Ana has a hospital appointment on Thursday mornings.';
  await agents.client('assistant').remember({ owner: 'ana', text, source: 'She said so in a direct chat' });
  const request = { outcome: 'Book Ana’s train to the Hamburg workshop', notify: 'all' as const };
  await agents.startTask('assistant', request, async (task) => {
    await task.say('I am looking at Thursday’s trains to Hamburg.');
    await agents.rest(1_500, task);
    await task.recall({ audience: 'private', query: 'Thursday' });
    agents.say('assistant', 'reads a private memory, so the task is now private');
    await task.say('You are at the hospital that morning, so I picked an afternoon train.');
    for (const app of Object.values(apps)) {
      for (const person of ['cy', 'gus']) await app.command(person, `agent-status ${task.record.ref}`);
    }
    const args = { to: 'Hamburg', departs: 'Thursday 14:10' };
    const call = { agent: 'assistant', call_id: `book-${task.record.ref}`, tool: 'travel.book', args };
    const booked = await agents.ask(call, task);
    return booked ? { summary: 'Booked the 14:10.' } : { outcome: 'failed', summary: 'Nothing was booked.' };
  });
}

/** The agent only asks. Signoff holds the calendar's token, creates each event and reads it back. */
async function bookMeetings({ agents }: Stage) {
  const day = new Date(Date.now() + 86_400_000).toISOString().slice(0, 10);
  const book = (title: string, hour: number, attendees: string[]) => {
    const args = { title, start: `${day}T${hour}:00:00Z`, end: `${day}T${hour}:30:00Z`, attendees };
    return agents.ask({ agent: 'scheduler', tool: 'calendar.create', args });
  };
  await book('Team check-in', 10, ['ana@example.com', 'ben@example.com']);
  await book(`Call about ${nextInvoice()}`, 14, ['ana@example.com', 'customer@example.org']);
}

const inBilling = { as: 'ana', place: '#billing' };

/** The first one plays as the playground starts. */
export const SCRIPTS: Script[] = [
  {
    id: 'refund',
    title: 'A refund that needs approval',
    ...inBilling,
    hint: 'An agent wants to refund 120 EUR, and is waiting for you. Press Approve in Slack or in Teams: both cards follow.',
    play: ({ agents }) => agents.ask(refund(120, 'The customer was charged twice.')),
  },
  {
    id: 'allowed',
    title: 'A small one that a rule allows',
    ...inBilling,
    hint: 'A rule allows refunds up to 50, so nobody is disturbed and no card appears. The agent’s log shows it run.',
    play: ({ agents }) => agents.ask(refund(18, 'The parcel came late.')),
  },
  {
    id: 'quorum',
    title: 'A large one that needs two people',
    ...inBilling,
    hint: 'Approve as ana, then become ben and approve again. Approving as ana on both platforms counts once.',
    play: ({ agents }) => agents.ask(refund(4800, 'The yearly plan was cancelled in its first week.')),
  },
  {
    id: 'review',
    title: 'An email to review in private',
    as: 'ana',
    place: '#support',
    hint: 'The channel may see only the subject, so the card has no Approve. Press Review to read it all, edit it or leave a note.',
    play: ({ agents }) =>
      agents.ask(
        email(
          'customer@example.com',
          `Your refund for ${nextInvoice()}`,
          'Hello,\n\nWe charged you twice, and we are sorry. The second payment is on its way back to your card.\n\nThe billing team',
        ),
      ),
  },
  {
    id: 'destructive',
    title: 'A deletion, with its plan',
    ...inBilling,
    hint: 'No rule can allow a destructive call. A person always sees what would change, and the approval covers that plan only.',
    play: ({ agents }) =>
      agents.ask({
        agent: 'biller',
        tool: 'invoices.delete_drafts',
        args: { older_than_days: 90 },
        plan: `Delete 3 drafts:\n${[1, 2, 3].map(() => `- ${nextInvoice()}, never sent`).join('\n')}`,
      }),
  },
  {
    id: 'task',
    title: 'A long task to pause or cancel',
    as: 'oli',
    place: '#billing',
    hint: 'You are on call. Press Pause or Cancel, or type /pause, and watch the agent stop. /signoff start biller TEXT gives it a task of your own.',
    play: ({ agents }) =>
      agents.startTask('biller', { outcome: 'Chase this month’s overdue invoices', notify: 'all' }, (task) =>
        chaseInvoices(agents, task),
      ),
  },
  {
    id: 'burst',
    title: `A burst of ${BURST} calls`,
    as: 'ana',
    place: '#support',
    hint: 'A few get cards. The rest fold into one, “more calls waiting”, whose Review pages through them all. /cancel mailer closes every one.',
    play: ({ agents }) =>
      Promise.all(
        Array.from({ length: BURST }, (_, index) =>
          agents.ask(
            email(`customer${index + 1}@example.com`, `About ${nextInvoice()}`, 'Your invoice is ready.'),
          ),
        ),
      ),
  },
  {
    id: 'guest',
    title: 'A refund where a guest can read',
    as: 'gus',
    place: '#partners',
    hint: 'You are a guest in this channel, so the card shows none of the arguments. Try Review as gus, then as ana.',
    play({ agents }) {
      const call = refund(300, 'We delivered late.');
      const request = { outcome: 'Settle a complaint', channel: 'partners', notify: 'none' as const };
      return agents.startTask('biller', request, async (task) => {
        const refunded = await agents.ask({ ...call, call_id: `refund-${task.record.ref}` }, task);
        return { outcome: refunded ? 'succeeded' : 'failed' };
      });
    },
  },
  {
    id: 'privacy',
    title: 'A task with a private memory',
    as: 'ana',
    place: 'compare',
    hint: 'The task starts in #support, then reads something private about ana. From then on even its paraphrases reach her alone, though cy and gus ask for it by name.',
    play: planTrip,
  },
  {
    id: 'calendar',
    title: 'A calendar event, verified',
    as: 'ana',
    place: '#support',
    hint: 'An event for colleagues went straight through; this one has an outsider. Approve, and Signoff creates it with its own credential, then reads it back.',
    play: bookMeetings,
  },
];
