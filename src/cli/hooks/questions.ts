import type { Attempt } from '../../client/attempt.ts';
import { isObject } from '../../client/link.ts';
import { matchesAny } from '../../policy/patterns.ts';
import type { CallRecord } from '../../wire/calls.ts';
import type { Answered, AskArguments } from '../../wire/questions.ts';
import type { Input } from './hosts.ts';
import type { Replies } from './replies.ts';

const ASK_TOOL = 'signoff.ask';

export const mayAsk = ({ decision }: CallRecord): boolean => matchesAny(decision.allowed_tools, ASK_TOOL);

/** One of a host's `questions`, as a call's arguments. The three hosts give them the same form. */
export function askingOf({ question, options, multiSelect, type }: Input): AskArguments {
  const given = Array.isArray(options) ? options.filter(isObject) : [];
  const choices = type === 'yesno' ? ['Yes', 'No'] : given.map(({ label }) => String(label));
  const meanings = given.flatMap(({ label, description }) => (description ? `${label}: ${description}` : []));
  const text = [question, meanings.join('\n')].filter(Boolean).join('\n\n');
  if (choices.length === 0) return { question: text };
  if (!multiSelect) return { question: text, choices };
  const boxes = choices.map((label) => [label, { type: 'boolean' as const }]);
  return { question: text, schema: { properties: Object.fromEntries(boxes) } };
}

function inWords(answer: unknown): string {
  if (!isObject(answer)) return String(answer);
  const ticked = Object.keys(answer).filter((label) => answer[label]);
  return ticked.join(', ') || 'None of these';
}

/**
 * Puts the host's questions to people in chat, one by one. `answers` is undefined unless each got one, and then
 * the host asks in its own way. `said` is what the model should hear in either case.
 */
export async function askInChat(
  { questions }: Input,
  attemptOf: (tool: string, args: Input) => Attempt,
  replies: Replies,
  signal: AbortSignal,
): Promise<{ answers?: Record<string, string>; said: string[] }> {
  const said: string[] = [];
  if (!Array.isArray(questions) || questions.length === 0 || !questions.every(isObject)) return { said };
  const answers: [string, string][] = [];
  for (const one of questions) {
    const attempt = attemptOf(ASK_TOOL, askingOf(one));
    const outcome = await attempt.obtain({ signal }).catch(() => undefined);
    if (!outcome || !('record' in outcome)) {
      await attempt.giveUp({ withdraw: true });
      return { said };
    }
    const { notice, record } = outcome;
    replies.add(record);
    if (notice.signoff !== 'completed' || !notice.evidence)
      return { said: [...said, `The question got no answer in chat. ${notice.message}`] };
    const { answer, by } = notice.evidence as Answered;
    answers.push([String(one.question), inWords(answer)]);
    said.push(
      `To ${JSON.stringify(one.question)}, ${by} answered in chat: ${JSON.stringify(inWords(answer))}`,
    );
  }
  return { answers: Object.fromEntries(answers), said };
}
