import { expiryOf, renewLogin } from '../../operations/credentials/login.ts';
import { revocationOf } from '../../operations/credentials/revocable.ts';
import { providerRevocation } from '../../operations/credentials/revoke.ts';
import { describeHold } from '../../rules/holds.ts';
import { mayRestart } from '../../rules/rights.ts';
import { Problem } from '../../wire/problems.ts';
import { type Planner, toAdmins, toPeople } from '../delivery/plan.ts';
import { type ActionHandler, notice } from '../feature.ts';
import { aside, buttons, present, sentence, text } from '../layout/words.ts';
import type { View } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { cleanUp } from './receipt.ts';

/** One message that tells a credential's owner what is wrong with it, and stays true until that is over. */
export const planLogin: Planner = async (chat, name) => {
  const { core } = chat;
  const { config } = core.rulebook;
  const settings = config.credentials[name];
  const [revocation, provider, expiry] = await Promise.all([
    revocationOf(core, name),
    providerRevocation(core, name),
    expiryOf(core, name),
  ]);
  const troubled = settings !== undefined && Boolean(revocation ?? expiry);
  const admins = toAdmins(chat);
  const owner = toPeople(chat, present(settings?.owner));

  function view(context: ViewContext): View {
    if (!troubled) return { title: `${name} is no longer held`, blocks: [text('Nothing more is needed.')] };
    if (revocation) {
      return {
        title: `The credential ${name} is revoked`,
        blocks: [
          text(`${sentence(describeHold(revocation))} Signoff will not use it until an admin restores it.`),
          cleanUp(context, name, provider),
          aside('Since ', { time: revocation.at }),
        ],
      };
    }
    const where = settings.file
      ? 'Put a new secret in its file.'
      : `Set a new ${settings.env ?? 'refresh token or client secret'} and reload Signoff.`;
    return {
      title: `The login of ${name} has expired`,
      blocks: present(
        text('Its provider no longer accepts it. Calls that need it fail, and their tasks are blocked.'),
        text(`${where} The tasks then go on by themselves. If you mended it at the provider, try again.`),
        expiry && aside('Since ', { time: expiry.at }),
        buttons(context.button('Try again', ['renew-login', name], { style: 'primary' })),
      ),
    };
  }
  const route = owner.length > 0 ? { destinations: owner } : admins;
  return { view, ...route, instead: () => admins.destinations, wanted: troubled, retire: !troubled };
};

export const tryLoginAgain: ActionHandler = async ({ core, person }, [name = '']) => {
  const owner = core.rulebook.config.credentials[name]?.owner;
  if (!mayRestart(core.rulebook, person, { agents: [], owner }))
    throw new Problem('forbidden', 'Only its owner or an admin can say that a login works again.');
  const renewed = await renewLogin(core, name, person);
  return notice(renewed ? `The tasks that waited for ${name} may go on.` : `Nothing waits for ${name}.`);
};
