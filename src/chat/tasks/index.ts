import { mayKnowOf } from '../../audience/audience.ts';
import { taskSheet } from '../../operations/sheets/task.ts';
import { tasksNamed } from '../controls/targets.ts';
import type { ActionHandler, CommandHandler, Feature } from '../feature.ts';
import { agentNamed } from '../keys/agent-named.ts';
import { aside } from '../layout/words.ts';
import { nameAmong } from '../parse.ts';
import { triggerNamed, triggerView } from '../triggers/status.ts';
import { planCancelled } from './cancelled.ts';
import { planTask, planTaskAlert, planTaskResult } from './card.ts';
import { endedView } from './ended.ts';
import { start } from './start.ts';
import { statusView } from './status.ts';
import { confirm, confirmForm, reachableTask, reconcile, retry, revise, reviseForm } from './steer.ts';
import { timelineView } from './timeline.ts';

const agentStatus: CommandHandler = async (visit, words) => {
  const agent = agentNamed(visit, words);
  if (words === '' || agent || nameAmong(words, ['all']))
    return { kind: 'message', view: await statusView(visit, await visit.here(), agent, 0) };

  // Before tasks, whose ids agents choose.
  const trigger = await triggerNamed(visit, words);
  if (trigger) {
    const here = await visit.here([trigger.home.channel]);
    if (mayKnowOf(here.audience, trigger.home))
      return { kind: 'message', view: await triggerView(visit, here, trigger) };
  }

  const { context, tasks } = await tasksNamed(visit, words);
  const [task] = tasks;
  if (task && tasks.length === 1)
    return { kind: 'message', view: await timelineView(visit, context, task, 0) };
  const view = await statusView(visit, await visit.here(), undefined, 0);
  const miss = aside(
    task ? 'More than one task has that name.' : 'No agent, task or schedule here has that name.',
  );
  return { kind: 'message', refused: true, view: { ...view, blocks: [miss, ...view.blocks] } };
};

const status: ActionHandler = async (visit, [agent, page]) => {
  return {
    kind: 'message',
    replace: true,
    view: await statusView(visit, await visit.here(), agent || undefined, Number(page)),
  };
};

const ended: ActionHandler = async (visit, [agent, page]) => ({
  kind: 'message',
  replace: page !== undefined,
  view: await endedView(visit, await visit.here(), agent || undefined, Number(page ?? 0)),
});

const statusPrivately: ActionHandler = async (visit, [agent]) => {
  return { kind: 'dialog', view: await statusView(visit, visit.privately(), agent || undefined, 0) };
};

const timeline: ActionHandler = async (visit, [ref = '', page]) => {
  const context = await visit.here([(await taskSheet(visit.core, ref))?.home.channel ?? null]);
  const view = await timelineView(
    visit,
    context,
    await reachableTask(visit, context, ref),
    Number(page ?? 0),
  );
  return { kind: 'message', replace: page !== undefined, view };
};

export const tasks: Feature = {
  commands: { 'agent-status': agentStatus, start },
  actions: { retry },
  harmless: {
    status,
    ended,
    'status-privately': statusPrivately,
    timeline,
    reconcile,
    confirm,
    'confirm-form': confirmForm,
    revise,
    'revise-form': reviseForm,
  },
  planners: {
    task: planTask,
    'task-alert': planTaskAlert,
    'task-result': planTaskResult,
    cancelled: planCancelled,
  },
};
