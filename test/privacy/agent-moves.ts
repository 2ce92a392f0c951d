import { expect } from 'vitest';
import { connect as connectAs } from '../keys/support.ts';
import { until } from '../support/world.ts';
import { AGENTS, markersIn, only, PERSONAL, settingsOf, union } from './model.ts';
import { NAMED_CHANNELS } from './stage.ts';

/**
 * What agents do, with a marker in every field. Each move takes the run and `pick`, which chooses from
 * a list by the move's random numbers. A move that the server refuses expects nothing to be shown.
 */

const OWNERS = ['ana', 'ben', 'cy'];
const NOBODY = only();
const STYLES = ['open', 'partial', 'secret'];

function task(run, pick) {
  const [agent, owner] = [pick(['helper', 'helper', 'biller']), pick(OWNERS)];
  return startTask(run, agent, owner, pick([null, 'billing', 'support', ...NAMED_CHANNELS]));
}

async function startTask({ stage, model, tasks }, agent, owner, channel) {
  const made = { agent, owner, channel, user: settingsOf(agent).user, private: channel === null };
  if (made.private) model.makePrivate(agent);
  const { open } = model.writing(agent, made);
  const fields = ['task_id', 'outcome', 'scope', 'done_when', 'environment'];
  const request = Object.fromEntries(fields.map((field) => [field, model.mark(field, open)]));
  const forbidden_tools = [model.mark('forbidden tool', open)];
  const api = stage.agent(agent);
  const started = await api.startTask({ ...request, forbidden_tools, owner, channel, notify: 'all' });
  tasks.push(Object.assign(made, started, { owner, channel }));

  const step = model.mark('step', open);
  await api.post(`${made.path}/heartbeat`, {
    lease: made.lease,
    step,
    snapshot: model.mark('snapshot', NOBODY),
  });
  model.expectShown(request.outcome, request.done_when, request.environment, step);
}

async function submit({ stage, model, calls }, style, agent, task, quoted = '') {
  const { open, close } = model.writing(agent, task);
  const mark = (field, audience) => model.mark(`call ${field}`, audience);
  const prose = style === 'open' ? open : close;
  const headline = mark('shown value', open);
  const args = {
    open: () => ({ [mark('key', open)]: { [mark('inner key', open)]: [headline] } }),
    partial: () => ({ title: headline, [mark('key', close)]: mark('value', close) }),
    secret: () => ({
      headline,
      pin: mark('pin', close),
      auth: `ghp_${mark('token', close).padEnd(36, 'a')}`,
    }),
  }[style]();
  const tool = style === 'partial' ? `notes.${mark('tool', close)}` : 'users.add';
  const written = { tool, args, summary: `${mark('summary', prose)} ${quoted}`, plan: [mark('plan', prose)] };
  const call_id = mark('id', NOBODY);
  const record = await stage.agent(agent).submit({ call_id, ...written, ...task?.within });
  if (record.state !== 'pending') return undefined;

  model.expectShown(...markersIn(JSON.stringify({ ...written, summary: written.summary.split(' ')[0] })));
  const place = task?.channel ?? settingsOf(agent).channel;
  if (model.allows(headline, { place }))
    await until(() => expect(stage.cardsIn(place).some(({ text }) => text.includes(headline))).toBe(true));
  const made = { agent, task, call_id, close, ref: stage.replicas[0].core.refOf(agent, call_id) };
  calls.push(made);
  return made;
}

/** Before anything is private, a call of each style reaches a channel. */
async function opening(run) {
  for (const style of STYLES) await submit(run, style, 'biller');
}

/** Two people connect to one agent, and each begins some work. Later moves go on in their tasks. */
async function connect(run) {
  const { stage, model } = run;
  const shared = stage.agent;
  const own = {};
  stage.agent = (name) => own[name] ?? shared(name);
  for (const [agent, { user }] of Object.entries(PERSONAL)) {
    own[agent] = await connectAs(stage, user, { computer: model.mark('computer', only(user, 'ana', 'oli')) });
    await startTask(run, agent, user, undefined);
    await submit(run, 'open', agent);
  }
}

function call(run, pick) {
  const task = pick([undefined, ...run.tasks]);
  return submit(run, pick(STYLES), task?.agent ?? pick(Object.keys(AGENTS)), task);
}

/** A call that is answered with a note and, if it is approved, runs to a result or an error. */
async function answeredCall(run, pick) {
  const { stage, model } = run;
  const made = await call(run, pick);
  if (!made) return;
  const { agent, task, call_id, close, ref } = made;
  const person = task?.private || task?.user ? task.owner : 'ben';
  const verb = settingsOf(agent).insiders.includes(person) ? pick(['approve', 'approve', 'deny']) : 'deny';
  const note = model.mark('note', close);
  await run.answer(person, ref, verb, note);
  const api = stage.agent(agent);
  expect((await api.read(call_id, 20)).note).toBe(note);
  model.expectShown(note);

  const claim_id = model.mark('claim id', NOBODY);
  if ((await api.claim(call_id, { claim_id })).http !== 200) return;
  const outcome = pick(['succeeded', 'failed', 'unknown']);
  const evidence = { [model.mark('call evidence key', close)]: model.mark(`call ${outcome} text`, close) };
  await api.report(call_id, outcome, { claim_id, evidence });
  model.expectShown(...markersIn(JSON.stringify(evidence)));
}

/** A question and its answer are for whoever may read the task's messages. */
async function question(run, pick) {
  const { stage, model, tasks } = run;
  const task = pick([undefined, ...tasks]);
  const agent = task?.agent ?? 'biller';
  const { open } = model.writing(agent, task);
  const [asked, field, answer] = ['question', 'field', 'answer'].map((name) =>
    model.mark(`call ${name}`, open),
  );
  const args = { question: asked, schema: { properties: { [field]: { type: 'string' } } } };
  const record = await stage.agent(agent).submit({ tool: 'signoff.ask', args, ...task?.within });
  if (record.state !== 'pending') return;
  const person = task?.private ? task.owner : 'ben';
  const form = await run.press(person, 'answer-form', record.ref);
  await stage.chat.as(person).press(form, 'Send', { inputs: { [field]: answer } });
  expect((await stage.agent(agent).read(record, 20)).result.evidence.answer).toEqual({ [field]: answer });
  model.expectShown(asked, field);
}

/** An approved schedule keeps the label of the call that asked for it. */
async function schedule(run, pick) {
  const { stage, model, tasks, schedules } = run;
  const task = pick([undefined, ...tasks.filter(({ owner }) => owner === 'ben')]);
  const agent = task?.agent ?? 'helper';
  const api = stage.agent(agent);
  const outcome = model.mark('call schedule', model.writing(agent, task).open);
  const args = { cron: '0 0 29 2 *', timezone: 'UTC', outcome };
  const record = await api.submit({ tool: 'signoff.schedule', args, ...task?.within });
  if (record.state !== 'pending') return;
  await run.answer('ben', stage.replicas[0].core.refOf(agent, record.call.call_id), 'approve', '');
  model.expectShown(outcome);
  schedules.push(await until(async () => (await api.read(record, 20)).result.evidence.name));
}

/** Refused by schema or by policy, which no person is shown. */
async function badCall({ stage, model }, pick) {
  const mark = () => model.mark('refused call', NOBODY);
  const bad = pick([
    { tool: mark() },
    { tool: 'users.add', [mark()]: mark() },
    { task_id: mark(), lease: mark() },
  ]);
  await stage.biller.submit({ call_id: mark(), args: { [mark()]: mark() }, ...bad });
}

async function remember({ stage, model, tasks, memories }, pick) {
  const task = pick([undefined, ...tasks]);
  const agent = task?.agent ?? pick(['helper', 'helper', 'biller']);
  const owner = task?.owner ?? pick(OWNERS);
  const [scope, sensitivity] = pick([
    ['private'],
    ['channel'],
    ['channel'],
    ['public'],
    ['public', 'sensitive'],
  ]);
  const isPrivate = scope === 'private' || sensitivity || task?.private;
  const audience = isPrivate ? only(owner) : union(only(owner), model.writing(agent, task).open);
  const [text, source] = [model.mark('memory', audience), model.mark('source', only(owner))];
  const request = { text, source, owner, scope, sensitivity, review_at: '2020-01-01T00:00:00Z' };
  const stored = await stage.agent(agent).post('/v1/memories', { ...request, ...task?.within });
  if (stored.http !== 201) return;
  if (isPrivate) model.makePrivate(agent, task);
  model.expectShown(text, source);
  memories.push({ owner, ref: stored.memory_id });
}

/** The agent repeats whatever it recalls, in a message and in a call. */
async function recall(run, pick) {
  const { stage, model, tasks } = run;
  const task = pick(tasks);
  const { agent, path, lease } = task;
  const api = stage.agent(agent);
  const query = pick([undefined, undefined, model.mark('query', NOBODY)]);
  const audience = pick(['conversation', 'private']);
  const { memories = [] } = await api.post(`${path}/recall`, { lease, query, audience });
  const quoted = memories.map(({ text }) => text).join(' ');
  if (audience === 'private' && !markersIn(quoted).every((one) => model.allows(one, { place: task.channel })))
    model.makePrivate(agent, task);

  const said = model.mark('message', model.writing(agent, task).open);
  if ((await api.post(`${path}/messages`, { lease, text: `${said} ${quoted}` })).http === 201)
    model.expectShown(said);
  if (quoted) await submit(run, 'open', agent, task, quoted);
}

async function finish({ stage, model, tasks }, pick) {
  const task = pick(tasks);
  const summary = model.mark('task summary', model.writing(task.agent, task).open);
  const request = { summary, outputs: model.mark('outputs', NOBODY), outcome: pick(['succeeded', 'failed']) };
  const { http } = await stage
    .agent(task.agent)
    .post(`${task.path}/finish`, { lease: task.lease, ...request });
  if (http === 200) model.expectShown(summary);
}

export const AGENT_MOVES = {
  opening,
  connect,
  task,
  call,
  answeredCall,
  question,
  schedule,
  badCall,
  remember,
  recall,
  finish,
};
