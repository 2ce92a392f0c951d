import { mayKnowOf } from '../../audience/audience.ts';
import { fromVisible, visible } from '../../audience/visible.ts';
import { doubtsOfTask, type TaskSheet, taskSheet } from '../../operations/sheets/task.ts';
import { confirmTask, moveTask, retryTask, reviseTask } from '../../operations/tasks/steer.ts';
import { Problem } from '../../wire/problems.ts';
import { MAX_WORDS_LENGTH } from '../../wire/tasks.ts';
import { settleForm } from '../calls/answers.ts';
import { whyHeld } from '../controls/offers.ts';
import { type ActionHandler, notice, type Visit } from '../feature.ts';
import { findingForm } from '../layout/finding-form.ts';
import { aside } from '../layout/words.ts';
import type { Input } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { detailsOfTask } from './card.ts';
import { isWithinReach } from './entry.ts';

export async function reachableTask(
  { core, person }: Visit,
  context: ViewContext,
  ref: string,
): Promise<TaskSheet> {
  const task = await taskSheet(core, ref);
  if (!task || !isWithinReach(context, person, task))
    throw new Problem('not_found', 'There is no such task.');
  return task;
}

/** The task's intent, for someone who may read it. */
async function readIntent(visit: Visit, ref: string) {
  const context = visit.privately();
  const task = await taskSheet(visit.core, ref);
  const intent = context.read(task?.intent);
  if (!task || !intent) throw new Problem('forbidden', 'Only a task’s owner and approvers can open it.');
  return { context, task, intent };
}

export const reconcile: ActionHandler = async (visit, [ref = '']) => {
  const doubts = await doubtsOfTask(visit.core, ref);
  const own = doubts.find(({ recorders }) => recorders.includes(visit.person));
  if (own) return settleForm(visit, [own.ref], {});
  const { context } = await readIntent(visit, ref);
  const other = doubts.find(({ home }) => mayKnowOf(context.audience, home));
  if (other) throw new Problem('forbidden', `Only ${other.recorders.join(' or ')} can record that.`);
  return notice('Every outcome in this task is known.');
};

export const confirmForm: ActionHandler = async (visit, [ref = ''], inputs) => {
  const { context, task } = await readIntent(visit, ref);
  if (task.needs !== 'checking') return notice('This task no longer needs checking.');
  const question = `Is task ${ref} done, by its definition of done?`;
  const submit = context.button('Record', ['confirm', ref]);
  const form = findingForm({
    title: 'Check the task',
    question,
    answers: { yes: 'It is done', no: 'It is not done' },
    submit,
    inputs,
  });
  return { kind: 'dialog', view: { ...form, blocks: [...detailsOfTask(context, task), ...form.blocks] } };
};

export const confirm: ActionHandler = async (visit, [ref = ''], inputs) => {
  if (!inputs.finding || !inputs.evidence) return confirmForm(visit, [ref], inputs);
  await confirmTask(visit.core, ref, visit.person, inputs.finding === 'yes', inputs.evidence);
  return notice('Recorded.');
};

export const retry: ActionHandler = async ({ core, person }, [ref = '']) => {
  await retryTask(core, ref, person);
  const holds = (await taskSheet(core, ref))?.controllable.holds ?? [];
  return notice(
    holds.length > 0
      ? `${ref} may try again, but is still held: ${whyHeld(holds)}`
      : `${ref} is ready for another worker.`,
  );
};

const FIELDS = {
  outcome: 'Outcome',
  scope: 'Scope',
  sources: 'The only read tools it may use',
  forbidden_tools: 'Forbidden tools',
  environment: 'Environment',
};

/** What each input of the form starts as. */
async function formValues(visit: Visit, ref: string): Promise<Record<keyof typeof FIELDS, string>> {
  const { context, task, intent } = await readIntent(visit, ref);
  const shown = (value: string | undefined) =>
    visible(value ?? '')
      .slice(0, MAX_WORDS_LENGTH)
      .toWellFormed()
      .trim();
  return {
    outcome: shown(intent.outcome),
    scope: shown(intent.scope),
    sources: shown(intent.sources?.join(', ')),
    forbidden_tools: shown(intent.forbidden_tools?.join(', ')),
    environment: shown(context.read(task.environment)),
  };
}

export const reviseForm: ActionHandler = async (visit, [ref = '']) => {
  const values = await formValues(visit, ref);
  const inputs = Object.entries(FIELDS).map(([id, label]): Input => {
    return {
      type: 'input',
      id,
      label,
      initial: values[id as keyof typeof FIELDS],
      required: id === 'outcome' || (id === 'environment' && values.environment !== ''),
      multiline: id === 'outcome' || id === 'scope',
    };
  });
  const blocks = [
    aside('Any change voids the task’s unclaimed approvals. Separate tools with commas.'),
    ...inputs,
  ];
  return {
    kind: 'dialog',
    view: { title: `Change ${ref}`, blocks, submit: visit.privately().button('Save', ['revise', ref]) },
  };
};

export const revise: ActionHandler = async (visit, [ref = ''], inputs) => {
  const { core, person } = visit;
  const before = await formValues(visit, ref);
  const changed = Object.entries(before).flatMap(([id, value]) => {
    const typed = inputs[id] ?? '';
    return typed === value ? [] : [[id, fromVisible(typed).replaceAll('\0', '').toWellFormed()] as const];
  });
  const { environment, ...words } = Object.fromEntries(changed);
  if (words.outcome === '' || environment === '')
    throw new Problem('invalid_request', 'A task keeps an outcome, and a bound task an environment.');
  if (changed.length === 0) return notice('Nothing was changed.');

  const revision = Object.entries(words).map(([id, typed]) => {
    const isList = id === 'sources' || id === 'forbidden_tools';
    return [id, typed === '' ? undefined : isList ? typed.split(/[\s,]+/).filter(Boolean) : typed];
  });
  if (revision.length > 0) await reviseTask(core, ref, person, Object.fromEntries(revision));
  if (environment !== undefined) await moveTask(core, ref, person, environment.slice(0, 200).toWellFormed());
  return notice(`${ref} is changed, and its unclaimed approvals are void.`);
};
