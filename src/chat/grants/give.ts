import { giveGrant } from '../../operations/calls/grant.ts';
import { type Offer, offerTo } from '../../operations/sheets/grant.ts';
import { type Bounds, notGrantable } from '../../rules/calls/grant.ts';
import { answered, voterOf, whyItWaits } from '../calls/answers.ts';
import { noteInput } from '../calls/notes.ts';
import { readableCall } from '../calls/review.ts';
import type { ActionHandler, Visit } from '../feature.ts';
import { aside, buttons, counted, present, text } from '../layout/words.ts';
import type { Reply } from '../platform.ts';
import type { Input } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { briefly } from './wording.ts';

const MINUTES = new Map([
  ['15', '15 minutes'],
  ['60', '1 hour'],
  ['480', '8 hours'],
  ['1440', '24 hours'],
  ['10080', '7 days'],
]);
const USES = ['1', '5', '20', '100'];

interface Choice {
  covers: Bounds['covers'];
  minutes: string;
  uses: string;
}

/** Whatever the form did not offer falls back to its default, which the preview then spells out. */
const choiceOf = (
  offer: Offer,
  { covers, minutes = '', uses = '' }: Partial<Record<string, string>>,
): Choice => ({
  covers: offer.covers.find((offered) => offered === covers) ?? 'arguments',
  minutes: MINUTES.has(minutes) ? minutes : '60',
  uses: USES.includes(uses) ? uses : '5',
});

async function openOffer(visit: Visit, ref: string): Promise<Offer> {
  await readableCall(visit, ref);
  const offer = await offerTo(visit.core, visit.person, ref);
  if (offer.covers.length === 0) throw notGrantable();
  return offer;
}

export const grantForm: ActionHandler = async (
  visit,
  [ref = '', page = '', list = '', covers, minutes, uses],
  { note },
) => {
  const offer = await openOffer(visit, ref);
  const context = visit.privately();
  const chosen = choiceOf(offer, { covers, minutes, uses });
  const select = (id: keyof Choice, label: string, choices: [value: string, label: string][]): Input => {
    return {
      type: 'input',
      id,
      label,
      required: true,
      initial: chosen[id],
      choices: choices.map(([value, label]) => ({ value, label })),
    };
  };
  const names = { arguments: 'These exact arguments', resource: 'This resource, with any other arguments' };
  return {
    kind: 'dialog',
    view: {
      title: 'Allow more like it',
      submit: context.button('Preview', ['grant-preview', ref, page, list]),
      blocks: present(
        text(`Approve this call, and let ${offer.agent} make more like it without asking.`),
        select(
          'covers',
          'Which calls?',
          offer.covers.map((one) => [one, names[one]]),
        ),
        select('minutes', 'For how long?', [...MINUTES]),
        select(
          'uses',
          'How many more calls, at most?',
          USES.map((count) => [count, count]),
        ),
        note && noteInput(offer.agent, note),
        buttons(context.button('Back', ['review', ref, page, list])),
      ),
    },
  };
};

/** The only view that draws the button which gives a grant, with the bounds that it spells out signed into it. */
export const grantPreview: ActionHandler = async (
  visit,
  [ref = '', page = '', list = '', covers, minutes, uses],
  inputs,
): Promise<Reply> => {
  const offer = await openOffer(visit, ref);
  const context = visit.privately();
  const choice = choiceOf(offer, { covers, minutes, uses, ...inputs });
  const bounds = [choice.covers, choice.minutes, choice.uses];
  return {
    kind: 'dialog',
    view: {
      title: 'Allow more like it',
      submit: context.button('Approve and allow', ['grant', ref, ...bounds, list], { style: 'primary' }),
      refresh: context.button('Refresh', ['grant-preview', ref, page, list, ...bounds]),
      blocks: present(
        text({ bold: promiseOf(context, offer, choice) }),
        text('Nobody will be asked about those calls. This call is approved too.'),
        aside(
          'A call that falls under another rule still asks, and a deny rule, a pause or a cancel still stops it. You can revoke the grant from your approvals.',
        ),
        inputs.note && noteInput(offer.agent, inputs.note),
        buttons(context.button('Back', ['grant-form', ref, page, list, ...bounds])),
      ),
    },
  };
};

function promiseOf(
  context: ViewContext,
  { agent, toolName, target, task }: Offer,
  { covers, minutes, uses }: Choice,
): string {
  const seen = context.read(target);
  const how =
    covers === 'arguments'
      ? 'with exactly these arguments'
      : `on ${briefly(seen?.resource ?? 'this resource')}, whatever its other arguments are`;
  const times = counted(Number(uses), 'more time');
  return `For ${MINUTES.get(minutes)}, ${agent} may run ${briefly(seen?.tool ?? toolName)} up to ${times} ${how}${task ? ', in this session only' : ''}.`;
}

export const grant: ActionHandler = async (visit, [ref = '', covers, minutes = '', uses, list], { note }) => {
  const bounds = {
    covers: covers as Bounds['covers'],
    uses: Number(uses),
    lastsMs: Number(minutes) * 60_000,
  };
  await giveGrant(visit.core, ref, { ...voterOf(visit), note }, bounds);
  return answered(
    visit,
    `Approved.${await whyItWaits(visit, ref)} Your grant lasts for ${MINUTES.get(minutes)} or ${counted(bounds.uses, 'more call')}, whichever ends first.`,
    list,
  );
};
