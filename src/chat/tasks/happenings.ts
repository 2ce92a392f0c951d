import { type LedgerEvent, SIGNOFF } from '../../rules/changes.ts';
import { describeHold } from '../../rules/holds.ts';
import { holdsIn, type PastHold } from '../../rules/tasks/history.ts';
import { ASK_TOOL } from '../../wire/questions.ts';
import { listed, present, sentence } from '../layout/words.ts';

interface Happening extends Pick<LedgerEvent, 'actor' | 'agent'> {
  data: Record<string, unknown>;
  tool: string;
}

type Words = (happening: Happening) => string | false;

const began: Words = ({ actor, data: { trigger } }) =>
  trigger ? `${trigger} started it` : `${actor} started it`;

const readyAgain: Words = ({ actor, agent, data }) => {
  if (data.lease_lost) return 'Its worker went silent';
  if (data.was === 'reconciliation_required') return 'Every outcome was known, so it could go on';
  if (data.was === 'planned') return actor === SIGNOFF ? 'Its turn came' : `${actor} let it try again`;
  return actor === agent ? 'Its worker handed it back' : 'Its worker lost it in the move';
};

const permitted: Words = ({ tool, data }) => `${data.grant ? 'A standing grant' : 'A rule'} allowed ${tool}`;

const asked: Words = ({ agent, tool, data }) => {
  if (data.mode === 'handoff') return `${tool} was left for a person to do`;
  return `${agent} asked ${data.replaces ? 'again ' : ''}${data.mode === 'question' ? 'a question' : `to run ${tool}`}`;
};

const closed: Words = ({ tool, data }) =>
  `${tool === ASK_TOOL ? 'The question' : `The call to ${tool}`} was closed. ${data.because}`;

const denied: Words = ({ actor, tool, data }) => {
  if (!data.was) return `Signoff refused ${tool}`;
  return tool === ASK_TOOL ? `${actor} chose not to answer the question` : `${actor} denied ${tool}`;
};

const withReason = (words: string, { because }: Happening['data']): string =>
  because ? `${words}. ${because}` : words;

/** What a person would tell of. The rest of the ledger, such as each posting of a card, is for the audit. */
const WORDS: Record<string, Words> = {
  'task.ready': (event) => (event.data.origin ? began(event) : readyAgain(event)),
  'task.planned': (event) =>
    event.data.origin
      ? `${began(event)}, queued behind an earlier run`
      : withReason('It ran out of attempts', event.data),
  'task.running': ({ data }) => {
    if (data.origin) return 'The session made its first call';
    return data.attempt === 1 ? 'A worker took it' : 'A worker took it again';
  },
  'task.lease_lost': () => 'Its worker went silent',
  'task.verifying': ({ actor, data }) =>
    actor !== SIGNOFF && `${actor} ${data.outcome === 'failed' ? 'gave up' : 'finished its work'}`,
  'task.awaits_check': () => 'A person was asked to check it',
  'task.succeeded': ({ data }) => withReason(data.verified ? 'Verified' : 'Completed', data),
  'task.failed': ({ data }) => withReason('Failed', data),
  'task.cancel_requested': ({ actor }) =>
    actor === SIGNOFF ? 'Its schedule was removed' : `${actor} asked to cancel it`,
  'task.cancelled': () => 'Cancelled',
  'task.reconciliation_required': () => 'A person was asked what really happened',
  'task.revised': ({ actor }) =>
    actor === SIGNOFF ? 'The event that started it was edited' : `${actor} changed its instructions`,
  'task.moved': ({ actor }) => `${actor} moved it to another environment`,
  'task.made_private': () => 'It became private',
  'task.flagged': () => 'A memory that it read changed',
  'task.told': ({ actor }) => `${actor} told it something`,
  'message.received': ({ actor }) => `${actor} received what it was told`,
  'message.posted': ({ actor }) => `${actor} sent a message`,
  'grant.given': ({ actor }) => `${actor} gave the session a grant`,
  'grant.revoked': ({ actor }) => `${actor} revoked a grant`,
  'call.pending': asked,
  'call.voted': ({ actor, tool }) => `${actor} approved ${tool}, which needed someone else too`,
  'call.allowed': (event) => (event.data.was ? `${event.actor} approved ${event.tool}` : permitted(event)),
  'call.running': (event) => !event.data.was && permitted(event),
  'call.denied': denied,
  'call.handed_off': ({ actor, tool, data }) =>
    data.was ? `${actor} did ${tool} by hand` : `${tool} was left for a person to do`,
  'call.escalated': ({ tool }) => `More people were asked about ${tool}`,
  'call.shared': ({ actor, tool }) => `${actor} shared ${tool} with its approvers`,
  'call.undelivered': ({ tool, data }) =>
    String(data.failures) !== '' && `A card for ${tool} could not be delivered`,
  'call.expired': closed,
  'call.cancelled': closed,
  'call.superseded': closed,
  'call.completed': ({ actor, tool, data }) =>
    data.was === 'pending' ? `${actor} answered the question` : `${tool} succeeded`,
  'call.verified': ({ tool, data }) => withReason(`${tool} was verified`, data),
  'call.check_failed': ({ tool, data }) => withReason(`${tool} could not be verified`, data),
  'call.failed': ({ tool, data }) => withReason(`${tool} failed`, data),
  'call.unknown': ({ tool, data }) => withReason(`${tool} may or may not have happened`, data),
};

function describeLift({ kind, scope, target, by }: PastHold): string {
  if (kind === 'pause')
    return `${by} resumed ${{ all: 'all agents', task: 'the task' }[scope as string] ?? target}`;
  if (kind === 'revoke') return `${by} restored the key of ${target}`;
  return kind === 'login' ? 'The login was renewed' : 'The task’s environment was connected again';
}

/** The event in a person's words, unless it is only bookkeeping. */
export function describeEvent(event: LedgerEvent, tool = 'an unknown tool'): string | undefined {
  const holds = holdsIn(event);
  if (event.type === 'hold.placed') return sentence(holds.map(describeHold).join());
  if (event.type === 'hold.lifted') return sentence(holds.map(describeLift).join());
  const words = WORDS[event.type]?.({ ...event, data: event.data ?? {}, tool });
  if (!words) return undefined;
  const held = holds.length > 0 && `It was held at once: ${listed(holds.map(describeHold))}`;
  return present(words, held).map(sentence).join(' ');
}
