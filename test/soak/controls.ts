import { setTimeout as sleep } from 'node:timers/promises';
import { ADMIN_KEY } from '../support/sample.ts';
import { diceFor } from './dice.ts';
import { now } from './history.ts';
import { AGENTS } from './organisation.ts';
import { screenOf } from './screens.ts';

const RECEIPT_WITHIN_MS = 4_000;
/** A target is left alone this long after its undo was answered, so that no late receipt or undo is taken for the next control's. */
const REST_MS = 35_000;
const UNDO = { pause: 'resume', 'credential-revoke': 'restore' };
const RECEIPTS = {
  pause: 'Paused|Already paused:',
  cancel: 'Cancelled',
  'credential-revoke': 'Revoked|Already revoked:',
};
const MIX = [
  ['pause', 'agent'],
  ['pause', 'agent'],
  ['pause', 'task'],
  ['pause', 'task'],
  ['pause', 'all'],
  ['cancel', 'task'],
  ['cancel', 'task'],
  ['cancel', 'agent'],
  ['credential-revoke', 'agent'],
  ['credential-revoke', 'credential'],
];

const asAdmin = ({ fleet }, command, target) =>
  fleet.send(ADMIN_KEY, 'POST', '/admin/commands', { command, target });

/** Types a control in the operator's direct chat, and says whether its receipt came. */
async function typeControl(run, chat, { verb, name }) {
  const self = chat.as('oli').raw;
  const receipt = new RegExp(`^\\W*(${RECEIPTS[verb]}) [\\w ]*?${name}\\b`);
  const replies = () => (chat.name === 'slack' ? self.messages(self.direct) : self.chat.messages);
  const before = replies().length;
  const { url } = await run.fleet.next();
  run.track(
    chat.name === 'slack'
      ? self.type(self.direct, `/${verb} ${name}`, { url: `${url}/slack/events` })
      : self.say(self.chat, `${verb} ${name}`, { botUrl: `${url}/api/messages` }),
  );
  for (const giveUpAt = now() + RECEIPT_WITHIN_MS; now() < giveUpAt; await sleep(20))
    if (
      replies()
        .slice(before)
        .some((reply) => receipt.test(screenOf(reply).text))
    )
      return true;
  return false;
}

async function apply(run, control, chat, holdMs) {
  const { verb, name } = control;
  run.history.controls.push(control);
  if (await typeControl(run, chat, control)) control.repliedAt = now();
  if (!UNDO[verb]) return;
  await sleep(holdMs);
  control.liftedAt = now();
  await asAdmin(run, UNDO[verb], name);
  if (control.repliedAt) return;
  // With no receipt, the control may yet land after its undo.
  await sleep(RECEIPT_WITHIN_MS);
  await asAdmin(run, UNDO[verb], name);
}

/** An operator who stops something about once a second, from either platform. */
export async function operate(run) {
  const dice = diceFor(run.seed, 'controls');
  const restsUntil = new Map();
  for (const [verb, kind] of dice.deck(MIX)) {
    await sleep(dice.between(400, 1_200));
    if (run.isOver()) return;
    const tasks = Object.values(run.history.tasks)
      .filter(({ ref }) => ref)
      .slice(-6);
    const names = {
      all: ['all'],
      credential: ['payments'],
      agent: Object.keys(AGENTS),
      task: tasks.filter(({ finished }) => !finished).map(({ ref }) => ref),
    }[kind].filter((name) => (restsUntil.get(`${verb} ${name}`) ?? 0) < now());
    const [name, chat, holdMs] = [
      dice.pick(names),
      dice.pick([run.slack, run.teams]),
      dice.between(800, 2_500),
    ];
    if (!name) continue;
    const restUntil = (time) => restsUntil.set(`${verb} ${name}`, time);
    restUntil(Number.POSITIVE_INFINITY);
    const applied = apply(run, { verb, kind, name, sentAt: now() }, chat, holdMs);
    run.track(applied.then(() => restUntil(now() + REST_MS)));
  }
}

/** Undoes whatever landed later still. */
export async function liftStragglers(run) {
  for (const { verb, name, repliedAt } of run.history.controls)
    if (UNDO[verb] && !repliedAt) await asAdmin(run, UNDO[verb], name);
}
