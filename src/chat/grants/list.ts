import { revokeGrant } from '../../operations/calls/grant.ts';
import { callSheet } from '../../operations/sheets/call.ts';
import { type GrantSheet, grantsKnownTo } from '../../operations/sheets/grant.ts';
import { lineOfSession } from '../calls/session.ts';
import type { ActionHandler, Visit } from '../feature.ts';
import { bookmarkOf, doneInList } from '../layout/lists.ts';
import { aside, buttons, counted, DIVIDER, present, text } from '../layout/words.ts';
import type { Block } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { argumentsOf, permissionOf, tellingArguments } from './wording.ts';

const TITLE = 'Standing grants';
const MOST_IN_BRIEF = 3;
const MOST_ON_A_PAGE = 10;

const grantsInForce = async ({ core, person }: Visit): Promise<GrantSheet[]> =>
  (await grantsKnownTo(core, person)).filter(({ usesLeft }) => usesLeft !== 0);

/** The inbox's part about grants. */
export async function grantsInBrief(visit: Visit): Promise<Block[]> {
  const grants = await grantsInForce(visit);
  if (grants.length === 0) return [];
  const context = visit.privately();
  return present(
    DIVIDER,
    text({ bold: TITLE }),
    ...(await entriesOf(visit, grants.slice(0, MOST_IN_BRIEF), 0)),
    grants.length > MOST_IN_BRIEF &&
      buttons(context.button(`All ${grants.length} grants`, ['grants', 0], { opensDialog: true })),
  );
}

export const revoke: ActionHandler = async (visit, [ref = '', page = '0']) => {
  await revokeGrant(visit.core, ref, visit.person);
  const done = 'Revoked. A call that it allowed and that has not started will not run.';
  return doneInList(visit.privately(), TITLE, done, bookmarkOf(['grants', page]));
};

export const list: ActionHandler = async (visit, [wanted]) => {
  const grants = await grantsInForce(visit);
  const context = visit.privately();
  const last = Math.max(0, Math.ceil(grants.length / MOST_ON_A_PAGE) - 1);
  const page = Math.min(Number(wanted), last);
  const shown = grants.slice(page * MOST_ON_A_PAGE, (page + 1) * MOST_ON_A_PAGE);
  const blocks = present(
    grants.length === 0 && text('No grant is in force.'),
    ...(await entriesOf(visit, shown, page)),
    buttons(
      page > 0 && context.button('Back', ['grants', page - 1]),
      page < last && context.button('Next', ['grants', page + 1]),
    ),
  );
  return {
    kind: 'dialog',
    view: { title: TITLE, blocks, refresh: context.button('Refresh', ['grants', page]) },
  };
};

async function entriesOf({ core, privately }: Visit, grants: GrantSheet[], page: number): Promise<Block[]> {
  const context = privately();
  const exact = await Promise.all(
    grants.map(async ({ covers, call }) =>
      covers === 'arguments' ? argumentsOf(context, await callSheet(core, call)) : [],
    ),
  );
  return grants.flatMap((grant, index) =>
    entryOf(context, grant, tellingArguments(exact[index] ?? [], exact), page),
  );
}

function entryOf(context: ViewContext, grant: GrantSheet, args: string, page: number): Block[] {
  const { ref, call, by, uses, usesLeft, expiresAt, target, task, session } = grant;
  return present(
    text(`${permissionOf(context, grant)}.`),
    args && text(args),
    task && lineOfSession(context, task, session),
    uses === null
      ? aside(`From ${by}, until the session ends.`)
      : aside(`From ${by}. ${usesLeft} of ${counted(uses, 'use')} left, until `, { time: expiresAt }),
    buttons(
      context.read(target) &&
        context.button('See the call', ['review', call, 0, bookmarkOf(['grants', page])], {
          opensDialog: true,
        }),
      context.button('Revoke', ['revoke-grant', ref, page], { style: 'danger', opensDialog: true }),
    ),
  );
}
