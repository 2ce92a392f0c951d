import type { Agent } from './agent.ts';
import { nextAnswer, nextQuestion } from './cards.ts';
import { askedCall } from './cycles.ts';
import { addMemories } from './history.ts';
import type { Database, Rig } from './rig.ts';
import { timed } from './scenario.ts';
import { APPROVER, LONG_LEASES } from './workload.ts';

export async function recall(agent: Agent, task: { task_id: string; lease: string }, query?: string) {
  const { memories } = await agent.post(
    `/v1/tasks/${task.task_id}/recall`,
    { lease: task.lease, query },
    { status: 200 },
  );
  if (memories.length === 0) throw new Error(`Nothing was recalled for ${query}.`);
}

/** Starts a server on `database`. `routine` then times what an agent and a person do around one task. */
export async function routineOn(rig: Rig, database: Database) {
  await addMemories(rig, database, 1_000);
  const stage = await rig.stage({ database, config: LONG_LEASES });
  const { slack, agents } = stage;
  const [agent] = agents;
  const person = slack.as(APPROVER);
  const type = (line: string, reply: string) =>
    timed(() => Promise.all([nextAnswer(slack, reply), person.type(agent.channel, line)]));

  async function routine() {
    const task = await agent.startTask();
    const card = nextQuestion(slack, agent.channel);
    const { submit, wake } = await askedCall(agent, card, (posted) => person.press(posted, 'Approve'), task);
    return {
      submit,
      'click to claim': wake,
      recall: await timed(() => recall(agent, task, 'invoices')),
      '`/agent-status`': await type('/agent-status', 'Work in this conversation'),
      '`/approvals`': await type('/approvals', 'Waiting for you'),
      '`/cancel`': await type(`/cancel ${task.task_id}`, 'Cancelled task'),
    };
  }
  return { stage, routine };
}
