import { setTimeout as sleep } from 'node:timers/promises';
import { keyOf } from '../support/sample.ts';
import { isOpen } from './check.ts';
import { judgeCards } from './check-cards.ts';
import { now } from './history.ts';
import { cardsOf, sweepTraffic } from './screens.ts';

/** Longer than the longest wait between two tries of a job. */
const MEND_WITHIN_MS = 75_000;
const QUIET_MS = 3_000;
const READERS = 16;

async function forEach(items, visit) {
  const queue = items.values();
  const reader = async () => {
    for (const item of queue) await visit(item);
  };
  await Promise.all(Array.from({ length: READERS }, reader));
}

/** Reads again each call and task that `wanted` picks. One that is not there has no `final`. */
async function readRecords({ fleet, history }, wanted) {
  for (const kind of ['calls', 'tasks']) {
    const items = Object.entries(history[kind]).filter(([, item]) => wanted(item, kind));
    await forEach(items, async ([id, item]) => {
      const record = await fleet.send(keyOf(item.agent), 'GET', `/v1/${kind}/${id}`);
      const { http, ref, state, status, digest, votes, result, call } = record;
      item.final = http === 200 ? { ref, state, status, digest, votes, result, args: call?.args } : undefined;
    });
  }
}

/** A memory is read back as an agent would: from a private task of its owner's. */
async function findMemories({ fleet, history }) {
  const memories = history.writings.filter(({ kind }) => kind === 'memory');
  await forEach(memories, async (memory) => {
    const { agent, owner, text } = memory;
    const send = (route, body) => fleet.send(keyOf(agent), 'POST', `/v1/tasks${route}`, body);
    const task_id = `recall${memories.indexOf(memory)}`;
    await send('', { task_id, owner, channel: null, notify: 'none', outcome: 'Recall' });
    const { lease } = await send(`/${task_id}/lease`, {});
    const recalled = await send(`/${task_id}/recall`, { lease, query: text, audience: 'private' });
    memory.found = recalled.memories?.some((one) => one.text === text);
    await send(`/${task_id}/finish`, { lease });
  });
}

function look({ history }, watch) {
  history.cards = cardsOf(watch);
  const shown = history.cards.map(({ text }) => text).join();
  const messages = history.writings.filter(({ kind }) => kind === 'message');
  for (const message of messages) message.found ||= shown.includes(message.text);
  return judgeCards(history).untrue.length === 0 && messages.every(({ found }) => found);
}

/** Waits for all to come to rest, or for chat to stop changing under its limits. What is still wrong then is for the checker. */
async function awaitRest(run, watch) {
  const began = now();
  const mayChange = ({ final }, kind) =>
    final && (kind === 'tasks' || isOpen(final) || final.state === 'unknown');
  for (;;) {
    await readRecords(run, mayChange);
    const ended = !Object.values(run.history.calls).some(({ final }) => final && isOpen(final));
    const atRest = look(run, watch) && ended && now() - watch.changedAt > QUIET_MS;
    sweepTraffic(run, watch);
    const couldChangeAt = Math.max(began, watch.changedAt, watch.closedUntil);
    if (atRest || now() > couldChangeAt + MEND_WITHIN_MS) return atRest;
    // Each look reads every task, which would keep a core busy for as long as Teams makes it wait.
    await sleep(watch.closedUntil - now() > MEND_WITHIN_MS ? 30_000 : 2_000);
  }
}

/** Teams' orphans are to come true once someone has them on screen, so each is looked at, and none is pressed. */
async function lookAtOrphans(run, watch) {
  const messages = [...watch.messages.values()];
  await forEach(judgeCards(run.history).orphans, async (orphan) => {
    const message = messages[run.history.cards.indexOf(orphan)];
    message.seen = true;
    const person = orphan.place.startsWith('@') ? orphan.place.slice(1) : 'ana';
    const { url } = await run.fleet.next();
    await message.chat.as(person).raw.look(message.screen.raw, { botUrl: `${url}/api/messages` });
  });
}

/** Completes the history, once the faults have stopped. */
export async function takeStock(run, watch) {
  await readRecords(run, () => true);
  if (await awaitRest(run, watch)) {
    await lookAtOrphans(run, watch);
    await awaitRest(run, watch);
  }
  await findMemories(run);
  run.history.replay = await run.replay();
}
