import { until } from '../support/world.ts';

export const MINUTE = 60_000;

/** Config with one rule for refunds, which asks unless it says otherwise. */
export const refundRule = (rule) => ({ rules: [{ tools: ['refunds.create'], decision: 'ask', ...rule }] });

export const refund = (invoice, amount = 120) => ({ args: { invoice, amount } });

export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

/** Opens Review from the newest card in billing that shows `wanted` and still waits. */
export async function openReview(chat, person, wanted = '') {
  const card = await until(() => {
    const found = chat
      .cards('billing')
      .findLast(({ text, buttons }) => text.includes(wanted) && buttons.includes('Deny'));
    if (!found) throw new Error(`No open card shows ${wanted}`);
    return found;
  });
  return chat.as(person).press(card, card.buttons.includes('More') ? 'More' : 'Review');
}

/** A dialog's inputs by label, with what each holds. */
export const inputsOf = ({ raw }) =>
  Object.fromEntries(
    (raw.inputs ?? raw.seen.inputs).map(({ label, initial, value }) => [label, initial ?? value ?? '']),
  );

export const reaches = (agent, call, state) =>
  until(async () => {
    const record = await agent.read(call);
    if (record.state !== state) throw new Error(`The call is ${record.state}, not ${state}`);
    return record;
  });
