import { isNotice } from '../../client/calls.ts';
import type { Task } from '../../client/task.ts';
import type { Agents } from '../agents.ts';
import type { Stage } from '../stage.ts';
import { nextInvoice, nextNumber } from './calls.ts';

const REMINDERS = 40;
const TIMEOUTS = 6;

/** Saves each step, so that after a pause it goes on where it stopped. */
export async function chaseInvoices(agents: Agents, task: Task) {
  for (let sent = Number(task.record.last_verified_step?.snapshot ?? 0); sent < REMINDERS; sent++) {
    const call = { tool: 'invoices.remind', args: { invoice: `INV-${1001 + sent}` } };
    await task.run(call, () => agents.say('collector', `sends reminder ${sent + 1} of ${REMINDERS}`));
    await task.step(`Reminder ${sent + 1} of ${REMINDERS}`, sent + 1);
    await agents.rest(2_500, task);
  }
  return { summary: `Sent ${REMINDERS} reminders.` };
}

/** Its calls have ids, so after a pause it finds the answers that it already had. */
export async function matchPayment(agents: Agents, task: Task) {
  const { signal } = agents;
  const { ref, earlier_messages } = task.record;
  const question = 'The payment says only “Acme”. Which customer sent it?';
  const payer = await task.ask(
    { call_id: `payer-${ref}`, question, choices: ['Acme GmbH', 'Acme Ltd'] },
    { signal },
  );
  if (isNotice(payer)) return { outcome: 'failed' as const, summary: payer.message };
  agents.say('matcher', `hears from ${payer.by}: ${payer.answer}`);

  if (earlier_messages.length === 0)
    await task.say(
      `${payer.answer} paid 20 EUR too little. I plan to send a reminder. Reply if you would rather write it off.`,
    );
  const { from, text } = earlier_messages[0] ?? (await task.nextMessage({ signal }));
  agents.say('matcher', `is told by ${from}: ${text}`);

  const call = {
    call_id: `write-off-${ref}`,
    tool: 'invoices.write_off',
    args: { invoice: 'INV-2041', amount: 20 },
  };
  const { signoff, message } = await task.run(
    call,
    () => Promise.reject(new Error('Only a person does this')),
    { signal },
  );
  agents.say('matcher', `${call.tool}: ${message}`, signoff === 'handed_off' ? 'good' : 'bad');
  return {
    summary: `Matched it to ${payer.answer}, and ${signoff === 'handed_off' ? 'the rest is written off' : '20 EUR is still owed'}.`,
  };
}

/** A tool that throws may have had its effect, so the client reports the outcome as unknown. */
export async function timeOut({ agents }: Stage) {
  for (let sent = 0; sent < TIMEOUTS; sent++) {
    const call = { tool: 'invoices.remind', args: { invoice: nextInvoice() } };
    await agents
      .client('chaser')
      .run(call, () => Promise.reject(new Error('The mail server did not answer')))
      .catch((error: Error) => agents.say('chaser', `${call.tool}: ${error.message}.`, 'bad'));
    await agents.rest(300);
  }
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

export async function planTrip(stage: Stage) {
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
    const args = { to: 'Hamburg', departs: 'Thursday 14:10', booking: `TRIP-${nextNumber()}` };
    const call = { agent: 'assistant', call_id: `book-${task.record.ref}`, tool: 'travel.book', args };
    const booked = await agents.ask(call, task);
    return booked ? { summary: 'Booked the 14:10.' } : { outcome: 'failed', summary: 'Nothing was booked.' };
  });
}

/** The agent only asks. Signoff holds the calendar's token, creates each event and reads it back. */
export async function bookMeetings({ agents }: Stage) {
  const day = new Date(Date.now() + 86_400_000).toISOString().slice(0, 10);
  const book = (title: string, hour: number, attendees: string[]) => {
    const args = { title, start: `${day}T${hour}:00:00Z`, end: `${day}T${hour}:30:00Z`, attendees };
    return agents.ask({ agent: 'scheduler', tool: 'calendar.create', args });
  };
  await book('Team check-in', 10, ['ana@example.com', 'ben@example.com']);
  await book(`Call about ${nextInvoice()}`, 14, ['ana@example.com', 'customer@example.org']);
}
