import { expect } from 'vitest';
import { COMMANDS } from '../../src/chat/command-table.ts';
import { markersIn, ofScope, only, settingsOf, union } from './model.ts';
import { MEMBERS } from './stage.ts';

/** What people do: type any command anywhere, press any button, and put a marker in every input. */

const MOST_PRESSES = 5;
const PLACES = [...Object.keys(MEMBERS), ...['ana', 'ben', 'cy', 'oli', 'gus'].map((name) => `@${name}`)];
/** Most of what can leak is drawn for these. */
const READINGS = ['agent-status', 'agent-status', 'approvals', 'memory'];

const someoneIn = (place, pick) => (place.startsWith('@') ? place.slice(1) : pick(MEMBERS[place]));

async function command(run, pick) {
  const { stage, model, tasks } = run;
  const place = pick(PLACES);
  const person = someoneIn(place, pick);
  const name = pick([pick(READINGS), pick(COMMANDS).name]);
  const task = pick(tasks);
  const names = [
    task.ref,
    task.task_id,
    task.environment,
    ...run.schedules,
    task.task_id.slice(0, -1),
    model.mark('typo', only()),
  ];
  const words = name === 'start' ? assignment(run, person, place) : pick(['', task.agent, pick(names)]);
  await wander(run, pick, person, await stage.type(person, place, `${name} ${words}`.trim()));
}

function assignment({ model }, person, place) {
  const isPrivate = place.startsWith('@');
  if (isPrivate && ['ana', 'ben'].includes(person)) model.makePrivate('helper');
  const { open } = model.writing('helper', { owner: person, channel: place, private: isPrivate });
  return `helper ${model.mark('assignment', open)}`;
}

/** The owner tells a task something, in its channel or in private, and the agent repeats it. */
async function reply(run, pick) {
  const { stage, model } = run;
  const task = pick(run.tasks);
  const { agent, owner, path, lease } = task;
  const channel = task.private ? '' : pick([task.channel, task.channel, '']);
  const form = await run.press(owner, 'reply-form', task.ref, channel);
  if (!stage.buttonsOf(form).some(({ label }) => label === 'Send')) return;
  const { audienceOf, beforePress } = replyTo(run, task.ref, channel, owner);
  const words = model.mark('reply', audienceOf());
  beforePress();
  await stage.chat.as(owner).press(form, 'Send', { inputs: { words } });
  const { messages = [] } = await stage.agent(agent).post(`${path}/heartbeat`, { lease });
  if (messages.length > 0) await stage.agent(agent).post(`${path}/messages`, { lease, text: words });
}

/** A reply is for the readers of the place where it was typed. A private one makes its task private. */
function replyTo({ model, tasks }, ref, channel, person) {
  const task = tasks.find((one) => one.ref === ref);
  return {
    audienceOf: () =>
      channel
        ? union(ofScope(`channel:${channel}`, task?.agent ?? 'helper'), only(task?.owner))
        : only(person),
    beforePress: () => channel || model.makePrivate(task?.agent ?? 'helper', task),
  };
}

async function click(run, pick) {
  const place = pick(PLACES.filter((one) => run.stage.cardsIn(one).length > 0));
  if (place) await wander(run, pick, someoneIn(place, pick), pick(run.stage.cardsIn(place)));
}

/** Starts where edits, grants, sharing and corrections are, which a walk from a card seldom reaches. */
async function dig(run, pick) {
  const pending = await run.stage.sql(`select ref from calls where state = 'pending'`);
  const { ref, task } = pick(run.calls.filter((call) => pending.some((row) => row.ref === call.ref))) ?? {};
  const memory = pick(run.memories);
  const starts = [
    ref && [task?.private || task?.user ? task.owner : 'ben', 'review', ref, 0],
    memory && [memory.owner, 'memories', 'all', 0],
  ];
  const [person, ...action] = pick([starts[0], ...starts]) ?? [];
  if (person) await wander(run, pick, person, await run.press(person, ...action));
}

const timesPressed = ({ pressed }, { action }) =>
  pressed.filter((verb) => action.startsWith(`${verb}:`)).length;

/** Presses a button, then one on the answer, and so on. */
async function wander(run, pick, person, first) {
  const { stage, model } = run;
  const as = stage.chat.as(person);
  for (let screen = first, presses = 0; presses < MOST_PRESSES; presses++) {
    const buttons = stage.buttonsOf(screen);
    // Buttons that stop things would soon leave nothing to look at.
    const mild = buttons.filter(({ action }) => !/^(pause|cancel|revoke|deny|memory-forget)/.test(action));
    const fresh = mild
      .toSorted((one, other) => timesPressed(run, one) - timesPressed(run, other))
      .slice(0, 1);
    const button = pick(pick([buttons, fresh, fresh, fresh, fresh]));
    // What a draft holds was marked for no task.
    if (!button || /^(tell|start)-draft:/.test(button.action)) return;
    const [verb, ref, channel] = button.action.split(':');
    const target = verb === 'reply' ? replyTo(run, ref, channel, person) : await targetOf(run, verb, ref);
    // The card may have been redrawn during that lookup.
    const nth = stage
      .buttonsOf(screen)
      .filter(({ label }) => label === button.label)
      .findIndex(({ action }) => action === button.action);
    if (nth < 0) return;

    const typed = ({ id, choices }) =>
      choices ? pick(choices) : model.mark(`call ${verb} ${id}`, union(only(person), target.audienceOf(id)));
    const inputs = Object.fromEntries(stage.inputsOf(screen).map((input) => [input.id, typed(input)]));
    expect(model.leaks()).toEqual([]);
    target.beforePress?.(inputs);
    run.pressed.push(verb);
    // In Slack, an answer that is taken on a card is shown by the card alone.
    if (/^(approve|deny)$/.test(verb) && screen.raw.kind === 'message' && target.takesAnswerFrom(person))
      return void (await as.click(screen, button.label, { inputs, nth }));
    screen = await as.press(screen, button.label, { inputs, nth });
  }
}

/** Who may see what is typed for the item that a button names, and how pressing it changes the model. */
async function targetOf({ stage, model }, verb, ref) {
  const known = /^[\w-]+$/.test(ref) ? ref : '';
  const [memory] = await stage.sql(`select agent, text from memories where ref = '${known}'`);
  if (memory) {
    const [marker] = markersIn(memory.text);
    return {
      audienceOf: (id) => (id === 'text' ? { ...model.markers.get(marker), shown: false } : only()),
      beforePress: ({ scope }) =>
        verb === 'memory-share' && model.widen(marker, ofScope(scope, memory.agent)),
    };
  }
  const [item] = await stage.sql(`
    select c.agent, c.state, t.owner, t.channel, c.progress->'label'->>'level' as level,
      c.document::text || c.progress::text || coalesce(e.document::text, '') as written
    from calls c left join tasks t on t.ref = c.task left join calls e on e.ref = c.terms->'replaces'->>'ref'
    where c.ref = '${known}'
    union all select agent, state, owner, channel, label->>'level', '' from tasks where ref = '${known}'`);
  if (!item) return { audienceOf: () => only() };

  const { insiders, channel: home } = settingsOf(item.agent);
  const close = only(item.owner, ...(item.level === 'private' ? [] : insiders));
  const mayBeShown = item.level === 'channel' && (verb === 'edit' || verb === 'revise');
  const isOfCall = (marker) => /^(call|memory|note)/.test(model.markers.get(marker).field);
  return {
    audienceOf: () =>
      mayBeShown ? union(close, ofScope(`channel:${item.channel ?? home}`, item.agent)) : close,
    takesAnswerFrom: (person) =>
      item.state === 'pending' && (item.level === 'private' || insiders.includes(person)),
    beforePress() {
      if (verb !== 'share') return;
      for (const marker of markersIn(item.written).filter(isOfCall)) model.widen(marker, only(...insiders));
    },
  };
}

/** A guest joins or the channel is shared. Afterwards nothing that was written stands there. */
async function widen({ stage, model }, pick) {
  const place = pick(['billing', 'support']);
  if (model.wide.has(place)) return;
  await stage.settled();
  expect(model.leaks()).toEqual([]);
  await pick([() => stage.chat.join(place, 'gus'), () => stage.chat.share(place)])();
  model.wide.add(place);
  const standing = () => stage.cardsIn(place).flatMap(({ text }) => markersIn(text));
  await expect
    .poll(() => standing().filter((one) => !model.allows(one, { place })), { timeout: 20_000 })
    .toEqual([]);
  await stage.settled();
}

export const PEOPLE_MOVES = { command, click, dig, reply, widen };
