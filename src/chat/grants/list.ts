import { revokeGrant } from '../../operations/calls/grant.ts';
import { type GrantSheet, grantsKnownTo } from '../../operations/sheets/grant.ts';
import { reviewButton } from '../calls/card.ts';
import type { ActionHandler, Visit } from '../feature.ts';
import { aside, buttons, counted, DIVIDER, present, text } from '../layout/words.ts';
import type { Pen } from '../pen.ts';
import type { Reply } from '../platform.ts';
import type { Block } from '../view.ts';
import { permissionOf } from './wording.ts';

const MOST_IN_BRIEF = 3;
const MOST_ON_A_PAGE = 10;

const grantsInForce = async ({ core, person }: Visit): Promise<GrantSheet[]> =>
  (await grantsKnownTo(core, person)).filter(({ usesLeft }) => usesLeft > 0);

/** The inbox's part about grants. */
export async function grantsInBrief(visit: Visit): Promise<Block[]> {
  const grants = await grantsInForce(visit);
  if (grants.length === 0) return [];
  const pen = visit.privately();
  return present(
    DIVIDER,
    text({ bold: 'Standing grants' }),
    ...grants.slice(0, MOST_IN_BRIEF).flatMap((grant) => entryOf(pen, grant, 0)),
    grants.length > MOST_IN_BRIEF &&
      buttons(pen.button(`All ${grants.length} grants`, ['grants', 0], { opensDialog: true })),
  );
}

export const list: ActionHandler = (visit, [page]) => pageOf(visit, Number(page));

export const revoke: ActionHandler = async (visit, [ref = '', page]) => {
  await revokeGrant(visit.core, ref, visit.person);
  return pageOf(
    visit,
    Number(page),
    'Revoked. A call that it allowed and that has not started will not run.',
  );
};

async function pageOf(visit: Visit, wanted: number, done?: string): Promise<Reply> {
  const grants = await grantsInForce(visit);
  const pen = visit.privately();
  const last = Math.max(0, Math.ceil(grants.length / MOST_ON_A_PAGE) - 1);
  const page = Math.min(wanted, last);
  const shown = grants.slice(page * MOST_ON_A_PAGE, (page + 1) * MOST_ON_A_PAGE);
  const blocks = present(
    done && text({ bold: done }),
    grants.length === 0 && text('No grant is in force.'),
    ...shown.flatMap((grant) => entryOf(pen, grant, page)),
    buttons(
      page > 0 && pen.button('Back', ['grants', page - 1]),
      page < last && pen.button('Next', ['grants', page + 1]),
    ),
  );
  return { kind: 'dialog', view: { title: 'Standing grants', blocks } };
}

function entryOf(pen: Pen, grant: GrantSheet, page: number): Block[] {
  const { ref, call, covers, by, uses, usesLeft, expiresAt, target } = grant;
  return present(
    text(`${permissionOf(pen, grant, covers)}.`),
    aside(`From ${by}. ${usesLeft} of ${counted(uses, 'use')} left, until `, { time: expiresAt }),
    buttons(
      pen.button('Revoke', ['revoke-grant', ref, page], { style: 'danger', opensDialog: true }),
      pen.read(target) && reviewButton(pen, call, 'See the call'),
    ),
  );
}
