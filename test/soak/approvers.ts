import { setTimeout as sleep } from 'node:timers/promises';
import { diceFor } from './dice.ts';
import { now } from './history.ts';
import { APPROVERS } from './organisation.ts';
import { screenOf, wordsOf } from './screens.ts';

const DIALOG_WITHIN_MS = 1_000;

/** Presses a button through any replica, and notes a vote first. Returns what Teams shows for it. */
async function press({ history, fleet }, chat, person, screen, label) {
  const via = await fleet.next();
  // A message in Teams changes in place, and the button may have gone.
  const current = screenOf(screen.raw);
  if (!current.buttons.includes(label)) return {};
  const [verb, ...params] = wordsOf(current, label);
  const refs = { approve: params, deny: params, 'approve-these': params.slice(2) }[verb] ?? [];
  const votes = refs.map((ref) => ({ ref, person, vote: verb === 'deny' ? 'deny' : 'approve' }));
  history.presses.push(...votes.map((vote) => ({ ...vote, at: now() })));
  const shown = await chat.as(person).click(current, label, { via });
  if (/^(Approved\.|Denied\.|Your approval is counted)/.test(shown.notice)) history.receipts.push(...votes);
  return shown;
}

/** People who answer cards: rightly, twice, against each other, with no right to, or not at all. */
export function startApprovers(run) {
  const met = new WeakSet();
  const reading = new Set();

  async function openDialog(chat, person, screen) {
    const self = chat.as(person).raw;
    self.closeModal?.();
    const { dialog } = await press(run, chat, person, screen, 'Review');
    if (chat.name === 'teams') return dialog && screenOf(dialog);
    return chat.sim.until(() => self.modal, DIALOG_WITHIN_MS).then(screenOf, () => undefined);
  }

  /** Slack shows a person one dialog at a time, so they come back to a card when they are free. */
  async function review(message, person, label) {
    const hands = `${message.chat.name}/${person}`;
    while (message.chat.name === 'slack' && reading.has(hands)) await sleep(200);
    if (!message.screen.buttons.includes('Review')) return;
    reading.add(hands);
    const dialog = await openDialog(message.chat, person, message.screen).finally(() =>
      reading.delete(hands),
    );
    if (dialog) await press(run, message.chat, person, dialog, label);
  }

  async function answer(message, dice) {
    const { chat, place } = message;
    const people = place.startsWith('@') ? [place.slice(1)] : [...APPROVERS, ...APPROVERS, 'cy'];
    for (let presses = dice.between(0, 2); presses > 0; presses--) {
      const [person, label] = [dice.pick(people), dice.chance(0.12) ? 'Deny' : 'Approve'];
      await sleep(dice.between(0, 1_200));
      if (message.screen.buttons.includes(label)) await press(run, chat, person, message.screen, label);
      else await review(message, person, label);
    }
  }

  return (message) => {
    const { ref, chat, place, screen, edits } = message;
    const dice = diceFor(run.seed, chat.name, place, ref, edits);
    if (/more calls? waiting/.test(screen.text)) {
      const person = place.startsWith('@') ? place.slice(1) : dice.pick(APPROVERS);
      run.track(sleep(500).then(() => review(message, person, 'Approve these')));
    } else if (screen.buttons.includes('Deny') && !met.has(message)) {
      met.add(message);
      run.track(answer(message, dice));
    }
  };
}
