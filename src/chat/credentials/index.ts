import { entryName } from '../../config/agent-names.ts';
import { outlookFor } from '../../operations/controls/receipt.ts';
import { reachOf } from '../../operations/controls/target.ts';
import { renewLogin } from '../../operations/credentials/login.ts';
import { receiptOf } from '../../operations/credentials/receipt.ts';
import { type Revocable, revocablesOf } from '../../operations/credentials/revocable.ts';
import { restore, revoke } from '../../operations/credentials/revoke.ts';
import { namedHolds } from '../../operations/sheets/work.ts';
import { askToRevoke, keepAccess } from '../controls/ask-first.ts';
import { picker } from '../controls/picker.ts';
import { restarted } from '../controls/restarted.ts';
import type { ActionHandler, Feature, Visit } from '../feature.ts';
import { agentNamed } from '../keys/agent-named.ts';
import { labelled, present } from '../layout/words.ts';
import { nameAmong } from '../parse.ts';
import type { Reply } from '../platform.ts';
import { planLogin, tryLoginAgain } from './login.ts';
import { receiptView, subjectOf } from './receipt.ts';

type Control = (visit: Visit, target: Revocable) => Promise<Reply>;

async function revokeIt(visit: Visit, target: Revocable, replace?: boolean): Promise<Reply> {
  // The control goes first: it never waits for a platform to say who reads its receipt.
  const revoked = await revoke(visit.core, visit.person, target);
  const context = await visit.promptly();
  return {
    kind: 'message',
    replace,
    view: receiptView(visit, context, await receiptOf(visit.core, context.audience, revoked)),
  };
}

const restoreIt: Control = async (visit, target) => {
  const { core, person } = visit;
  const { kind, name } = target;
  const restored = await restore(core, person, target);
  const renewed = kind === 'credential' && (await renewLogin(core, name, person));
  const goingOn = async () => {
    if (!revocablesOf(core.rulebook).some((one) => one.kind === kind && one.name === entryName(name)))
      return [labelled('Not going on', 'the config no longer has it.')];
    if (kind === 'credential')
      return [
        labelled(
          'Going on',
          `Signoff accepts it${renewed ? ', and tasks no longer wait for its login' : ''}.`,
        ),
      ];
    const context = await visit.here();
    const effect = { reach: await reachOf(core, { kind, name }), changed: restored };
    return restarted(visit, context, await outlookFor(core, context.audience, effect));
  };
  const blocks = present(
    restored && labelled('Left alone', 'the approvals that were closed, and any pause.'),
    ...(await goingOn()),
  );
  const title = `${restored || renewed ? 'Restored' : 'There was no revocation of'} ${subjectOf(target)}`;
  return { kind: 'message', view: { title, blocks } };
};

const pressed =
  (control: Control): ActionHandler =>
  (visit, [kind, name = '']) =>
    control(visit, { kind: kind as Revocable['kind'], name });

function named(words: string, targets: Revocable[]): Revocable | undefined {
  const name = nameAmong(
    words,
    targets.map((target) => target.name),
  );
  return targets.find((target) => target.name === name);
}

export const credentials: Feature = {
  commands: {
    async 'credential-revoke'(visit, words) {
      const agent = agentNamed(visit, words);
      const target = agent
        ? ({ kind: 'agent', name: agent } as const)
        : named(words, revocablesOf(visit.core.rulebook));
      return target ? revokeIt(visit, target) : picker(visit, 'revoke', words);
    },
    async restore(visit, words) {
      const { core } = visit;
      // A revocation outlives its name's place in the config.
      const revoked = (await namedHolds(core))
        .filter(({ kind }) => kind === 'revoke')
        .map(({ scope, target }) => ({ kind: scope as Revocable['kind'], name: target }));
      const target = named(agentNamed(visit, words) ?? words, [...revoked, ...revocablesOf(core.rulebook)]);
      return target ? restoreIt(visit, target) : picker(visit, 'restore', words);
    },
  },
  actions: {
    'revoke-now': pressed((visit, target) => revokeIt(visit, target, true)),
    restore: pressed(restoreIt),
    'renew-login': tryLoginAgain,
  },
  harmless: { revoke: pressed(askToRevoke), 'keep-access': keepAccess },
  planners: { login: planLogin },
};
