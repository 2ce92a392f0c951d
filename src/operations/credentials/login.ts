import type { Call } from '../../rules/calls/call.ts';
import { SIGNOFF } from '../../rules/changes.ts';
import { lift, place } from '../../rules/holds.ts';
import { draw } from '../../rules/jobs.ts';
import { hasEnded } from '../../rules/tasks/task.ts';
import { allHolds } from '../../store/standing.ts';
import { findTask } from '../../store/tasks.ts';
import { redrawTasks, runWhatWaited } from '../controls/aftermath.ts';
import type { Core } from '../core/core.ts';
import { fenced } from '../core/turn.ts';
import { noteOn } from './notes.ts';

export const expiryOf = ({ store }: Core, credential: string) =>
  noteOn(store.db, 'expiry', credential).read();

/** Blocks the call's task, and tells the credential's owner once however many calls meet the same. */
export async function expireLogin(core: Core, credential: string, mark: string, call: Call): Promise<void> {
  const ref = call.task;
  if (!ref && (await expiryOf(core, credential))?.mark === mark) return;

  await fenced(core, 'all', async (turn) => {
    const { tx, now } = turn;
    const note = noteOn(tx, 'expiry', credential);
    const earlier = await note.read();
    const tasks = new Set(earlier?.tasks);
    const task = ref ? await findTask(tx, { ref }) : undefined;
    if (task && !hasEnded(task)) {
      tasks.add(task.ref);
      const held = (await allHolds(tx)).some(({ kind, target }) => kind === 'login' && target === task.ref);
      const hold = { kind: 'login', scope: 'task', target: task.ref, agent: task.agent } as const;
      if (!held) turn.write(place({ ...hold, by: SIGNOFF, at: now }));
      await redrawTasks(turn, { refs: [task.ref] });
    }
    await note.write({ at: earlier?.at ?? now, mark, tasks: [...tasks] });
    const events = earlier ? [] : [{ at: now, type: 'login.expired', actor: SIGNOFF, data: { credential } }];
    turn.write({ events, jobs: [draw('login', credential)] });
  });
}

/** Lets the tasks that waited for this login go on. False if it had not expired. */
export async function renewLogin(core: Core, credential: string, by: string): Promise<boolean> {
  if (!(await expiryOf(core, credential))) return false;
  return fenced(core, 'all', async (turn) => {
    const { tx, now } = turn;
    const note = noteOn(tx, 'expiry', credential);
    const expiry = await note.read();
    if (!expiry) return false;
    await note.erase();
    const holds = (await allHolds(tx)).filter(
      ({ kind, target }) => kind === 'login' && expiry.tasks.includes(target),
    );
    for (const hold of holds) turn.write(lift(hold, by, now));
    await redrawTasks(turn, { refs: expiry.tasks });
    await runWhatWaited(turn, [...new Set(holds.map(({ agent }) => agent))]);
    const events = [{ at: now, type: 'login.renewed', actor: by, data: { credential } }];
    turn.write({ events, jobs: [draw('login', credential)] });
    return true;
  });
}
