import { userOf } from '../../config/agent-names.ts';
import type { RevocationReceipt } from '../../operations/credentials/receipt.ts';
import type { Revocable } from '../../operations/credentials/revocable.ts';
import type { ProviderRevocation } from '../../rules/credentials.ts';
import { toolOf } from '../calls/heading.ts';
import { offers } from '../controls/offers.ts';
import { recordOutcome, UNSEEN, unsettled, WHILE_HELD } from '../controls/receipt.ts';
import { commandsToLift } from '../controls/restarted.ts';
import type { Visit } from '../feature.ts';
import { buttons, counted, labelled, present } from '../layout/words.ts';
import { typed } from '../typed.ts';
import type { Block, Line, View } from '../view.ts';
import type { ViewContext } from '../view-context.ts';

export const subjectOf = ({ kind, name }: Revocable): string =>
  kind === 'agent' ? `the key of ${name}` : `the credential ${name}`;

/** What stopped, the last verified effect, what is still in flight, and the clean-up that is left. */
export function receiptView(visit: Visit, context: ViewContext, receipt: RevocationReceipt): View {
  const { target, changed, closed, calls, lastVerified: last } = receipt;
  const { kind, name } = target;
  const isKey = kind === 'agent';
  const stopped = closed > 0 ? `; ${counted(closed, 'open approval')} closed.` : '.';
  return {
    title: `${changed ? 'Revoked' : 'Already revoked:'} ${subjectOf(target)}`,
    blocks: present(
      labelled(
        'Stopped',
        isKey
          ? `every later use of it but to report a result, until an admin restores it${stopped} Its tasks are blocked. ${WHILE_HELD}`
          : `every later use of it, until an admin restores it${stopped}`,
      ),
      buttons(
        recordOutcome(context, visit.person, calls),
        ...offers(context, visit.person, receipt.controllable, {
          restore: 'Restore',
          cancel: 'Cancel its work',
        }),
      ),
      labelled(
        'Last verified effect',
        ...(last
          ? [`${toolOf(context, last)} for ${last.agent}, at `, { time: last.changedAt }]
          : ['none that you can see from here.']),
      ),
      ...unsettled(context, receipt),
      isKey
        ? labelled(
            'Clean-up',
            ...replaceKeys(visit, name),
            ' Any token that it holds itself still works at its provider.',
          )
        : cleanUp(context, name, receipt.provider),
      labelled(
        'Left alone',
        `${isKey ? 'the credentials of its tools' : 'tasks, schedules and other credentials'}. Nothing that was done is undone.`,
      ),
      ...commandsToLift(visit, receipt.controllable),
      UNSEEN,
      buttons(
        !context.reader && context.button('See mine privately', ['status-privately'], { opensDialog: true }),
      ),
    ),
  };
}

/** A restore makes the same keys work again. */
function replaceKeys(visit: Visit, agent: string): Line {
  const { key, users } = visit.core.rulebook.agent(agent) ?? {};
  const isPersonal = users !== undefined || userOf(agent) !== undefined;
  if (!isPersonal) return [`give ${agent} a new key before you restore it.`];
  const shared = key === undefined ? '' : `give ${agent} a new key and `;
  return [
    `before you restore it, ${shared}end any personal key that may have leaked, with `,
    typed(visit, 'keys', agent),
    '.',
  ];
}

/** Says plainly whether the token is dead at its provider. */
export function cleanUp(
  { rulebook }: ViewContext,
  name: string,
  provider: ProviderRevocation | undefined,
): Block {
  const { owner = 'its owner', revoke_url, oauth } = rulebook.config.credentials[name] ?? {};
  const say = (words: string) => labelled('Clean-up', words);
  const byHand = `${owner} must revoke it there.`;
  if (!revoke_url) return say(`the token still works at its provider, and ${byHand}`);
  if (!provider)
    return say(
      `the token still works until its provider answers. Signoff has asked, and will tell ${owner}.`,
    );
  if (provider.state === 'ended' && oauth && !oauth.refresh_token)
    return say(`its access token is revoked. The client secret still works at its provider, and ${byHand}`);
  if (provider.state === 'ended')
    return say('the provider has revoked the token too. It needs a new secret before it is restored.');
  const next = provider.state === 'retrying' ? `Signoff will ask again, and tell ${owner}.` : `So ${byHand}`;
  return say(`the token still works at its provider. ${provider.because}. ${next}`);
}
