import { digestOf } from '../../policy/digest.ts';
import type { CallState } from '../../wire/calls.ts';
import { Problem } from '../../wire/problems.ts';
import type { Answered, AskArguments } from '../../wire/questions.ts';
import type { Facts } from '../facts.ts';
import { type Call, kindOf } from './call.ts';
import { faultsOfAnswer } from './question.ts';
import { type CallRuling, move } from './transition.ts';
import { answerable } from './vote.ts';

/** A person answers a question, with the values of its form. The first answer stands, and permits nothing. */
export function answer(
  call: Call,
  facts: Facts,
  person: string,
  values: Record<string, unknown>,
): CallRuling {
  const opening = answerable(call, facts, person, 'answer');
  if ('changes' in opening) return opening;
  const question = call.document.args as AskArguments;
  const faults = faultsOfAnswer(question, values);
  if (faults.length > 0) throw new Problem('invalid_request', 'That answer does not fit the question.');
  const evidence: Answered = { answer: question.schema ? values : values.answer, by: person };
  return end(call, facts, person, 'completed', evidence);
}

/** A person has done what was handed to them, and says what they did. */
export function done(call: Call, facts: Facts, person: string, what: string): CallRuling {
  const opening = answerable(call, facts, person, 'done');
  if ('changes' in opening) return opening;
  if (what === '') throw new Problem('invalid_request', 'Say what you did, such as a receipt number.');
  return end(call, facts, person, 'handed_off', { done: what, by: person });
}

function end(call: Call, facts: Facts, person: string, to: CallState, evidence: object): CallRuling {
  const because = `${person} ${kindOf(call) === 'question' ? 'answered' : 'did it'}`;
  const progress = { result: { outcome: 'succeeded' as const, evidence }, because };
  const data = { evidence: digestOf(evidence) };
  return { ...move(call, facts, { actor: person, to, data, progress }), notAfter: call.terms.expiresAt };
}
