import { entryName } from '../../config/agent-names.ts';
import type { CallSheet } from '../../operations/sheets/call.ts';
import { ANSWER_LOST } from '../../rules/audit/restored.ts';
import type { CallState } from '../../wire/calls.ts';
import { aside, labelled, listed, present, sentence, text } from '../layout/words.ts';
import type { Block, Line } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { budgetLeft } from './budget.ts';
import { subjectOf, toolOf } from './heading.ts';
import { lineOfSession } from './session.ts';

const HEADINGS: Record<Exclude<CallState, 'pending'>, string> = {
  allowed: 'Approved',
  denied: 'Denied',
  expired: 'Expired',
  cancelled: 'Cancelled',
  superseded: 'Superseded',
  handed_off: 'For a person to do',
  running: 'Running',
  completed: 'Completed',
  verified: 'Verified',
  failed: 'Failed',
  unknown: 'Outcome unknown',
};

const OF_QUESTIONS: Partial<Record<CallState, string>> = { completed: 'Answered', denied: 'Not answered' };

function headingOf({ kind, state, result, checkFailed, inDoubt }: CallSheet): string {
  if (state === 'pending') return HEADINGS.handed_off;
  if (kind === 'question') return OF_QUESTIONS[state] ?? HEADINGS[state];
  if (kind === 'handoff' && state === 'denied') return 'Not done';
  if (kind === 'handoff' && result) return 'Done';
  if (state === 'unknown' && !inDoubt) return 'No result reported';
  return state === 'completed' && checkFailed ? 'Check failed' : HEADINGS[state];
}

/** Who, which tool and in what state, then what tells this call from the next. */
export function titleOf(context: ViewContext, call: CallSheet): string {
  const { kind, state } = call;
  const agent = entryName(call.agent);
  if (kind === 'question')
    return state === 'pending' ? `${agent} has a question` : `${headingOf(call)}: a question from ${agent}`;
  const tool = toolOf(context, call);
  const heading =
    state === 'pending' && kind === 'approval'
      ? `${agent} asks to run ${tool}`
      : `${headingOf(call)}: ${tool} for ${agent}`;
  return present(heading, subjectOf(context, call)).join(' · ');
}

/** What it would do, in the config's words. */
export function effectOf(
  context: ViewContext,
  { tool, action, replaces, task, session, user }: CallSheet,
): Block[] {
  return present(
    user && labelled('For', { mention: user }),
    action === 'destructive'
      ? labelled('Destructive', tool?.effect ?? 'this may not be undone')
      : tool?.effect && text(tool.effect),
    replaces && labelled('Asked again', sentence(replaces.why)),
    task && (session ? lineOfSession(context, task, session) : aside(`In task ${task}`)),
  );
}

/** Where it stands, and what is wanted of whom. */
export function statusBlocks(context: ViewContext, call: CallSheet): Block[] {
  const { state, ask, votes, reason, because } = call;
  const voters = (vote: string) => votes.filter((cast) => cast.vote === vote).map(({ person }) => person);
  const approved = voters('approve').length > 0 && `Approved by ${listed(voters('approve'))}.`;
  const naming = (words: string) =>
    context.naming(words, [call.user?.name, ask?.excluded, ...votes.map(({ person }) => person)]);
  const people = context.mentions(
    call.home.label.level === 'private' ? call.owners : (ask?.approvers ?? call.owners),
  );

  if (call.kind !== 'approval') return statusOfRequest(call, people);
  if (state === 'pending' && ask) {
    const excluded = ask.excluded ? ` Not ${ask.excluded}, who asked for the work.` : '';
    return present(
      labelled('Why it asks', reason),
      budgetLeft(context, call),
      twinNews(call),
      onHold(call),
      text(...people, ...naming(` may answer.${excluded}${quorumOf(call)}${approved ? ` ${approved}` : ''}`)),
      aside('With no answer it is denied at ', { time: call.expiresAt }),
    );
  }
  const told = present(
    approved,
    voters('deny').length > 0 && `Denied by ${listed(voters('deny'))}.`,
    because && sentence(because),
    state === 'allowed' && 'It has not started yet.',
    state === 'completed' && call.inFlight && 'Signoff is reading the outcome back.',
    state === 'verified' && !because && 'Signoff read the outcome back.',
    ['expired', 'cancelled', 'superseded', 'denied'].includes(state) &&
      because !== ANSWER_LOST &&
      'It did not run.',
  );
  return present(
    told.length > 0 && text(...naming(told.join(' '))),
    onHold(call),
    call.hold && aside('If that lasts, the approval expires at ', { time: call.expiresAt }),
    call.inDoubt && text(...people, ': it may or may not have happened. Check, and record what you find.'),
    aside('As of ', { time: call.changedAt }),
  );
}

/** False where the one reader of a card may only turn the call down or share it. */
export const mayRespond = ({ reader }: ViewContext, { eligible }: CallSheet): boolean =>
  reader === undefined || eligible.includes(reader);

/** The same for a hand-off or a question, neither of which will run. */
function statusOfRequest(call: CallSheet, people: Line): Block[] {
  const { kind, state, agent, reason, because, votes } = call;
  const yours = [
    labelled('Why', reason),
    text(...people, `: ${agent} will not do this. Do it yourself if it should be done.`),
  ];
  if (state === 'pending') {
    const expiry = aside('With no answer it expires at ', { time: call.expiresAt });
    const { label } = call.home;
    if (label.level === 'private' && !call.eligible.includes(label.person)) {
      const others = listed(call.ask?.approvers ?? []);
      return [text(...people, `: this is for ${others}, who cannot see it until you share it.`), expiry];
    }
    const asked = kind === 'handoff' ? yours : [text(...people, ' may answer. An answer permits nothing.')];
    return [...asked, expiry];
  }
  // Stored when a hand-off had no buttons.
  if (state === 'handed_off' && !call.result) return yours;
  const decliner = votes[0]?.person;
  const how = decliner
    ? `${decliner} ${kind === 'handoff' ? 'is not doing it' : 'chose not to answer'}`
    : because;
  return present(how && text(sentence(how)), aside('As of ', { time: call.changedAt }));
}

const TWIN_NEWS = {
  unknown: [
    'Warning',
    'The same write may already have happened: another call of it ended with its outcome unknown.',
  ],
  happened: ['Warning', 'The same write has since happened. Approving this would do it again.'],
  failed: ['Update', 'The other call of the same write turned out to have had no effect.'],
} as const;

/** What became of the same write while this call waited. */
export function twinNews({ state, twin }: CallSheet): Block | undefined {
  if (state !== 'pending' || !twin) return undefined;
  const [label, news] = TWIN_NEWS[twin];
  return labelled(label, news);
}

export const onHold = ({ hold }: CallSheet): Block | undefined =>
  hold === undefined ? undefined : labelled('On hold', `${sentence(hold)} It cannot run until that is over.`);

export const quorumOf = ({ ask, approvals }: CallSheet): string =>
  ask && ask.quorum > 1 ? ` It needs ${ask.quorum} people and has ${approvals}.` : '';

/** Says why, and never what or how much. */
export function heldBack({ audience }: ViewContext, { tool }: CallSheet): Block {
  if (audience.kind === 'shared' && audience.readers === 'outsiders')
    return aside(
      'Details are held back here, because people outside the organisation may be able to read this conversation.',
    );
  return aside(
    tool
      ? 'Some details are held back here, because only the approvers may see them.'
      : 'Details are held back here, because the tool’s definition has changed or cannot be read.',
  );
}
