import { renewLogin } from '../../operations/credentials/login.ts';
import { receiptOf } from '../../operations/credentials/receipt.ts';
import { restore, revoke } from '../../operations/credentials/revoke.ts';
import { ownersOf, type Revocable, revocablesOf } from '../../operations/credentials/standing.ts';
import { namedHolds } from '../../operations/sheets/work.ts';
import { isAdmin, mayStop } from '../../rules/rights.ts';
import type { ActionHandler, Feature, Visit } from '../feature.ts';
import { labelled, present } from '../layout/words.ts';
import { nameAmong } from '../parse.ts';
import type { Reply } from '../platform.ts';
import { drawLogin, tryLoginAgain } from './login.ts';
import { picker } from './picker.ts';
import { receiptView, subjectOf } from './receipt.ts';

type Control = (visit: Visit, target: Revocable) => Promise<Reply>;

const revokeIt: Control = async (visit, target) => {
  // The control goes first: it never waits for a platform to say who reads its receipt.
  const revoked = await revoke(visit.core, visit.person, target);
  const pen = await visit.here();
  return { kind: 'message', view: receiptView(pen, await receiptOf(visit.core, pen.audience, revoked)) };
};

const restoreIt: Control = async ({ core, person }, target) => {
  const restored = await restore(core, person, target);
  const renewed = target.kind === 'credential' && (await renewLogin(core, target.name, person));
  const blocks = present(
    labelled('Going on', `Signoff accepts it${renewed ? ', and tasks no longer wait for its login' : ''}.`),
    restored && labelled('Left alone', 'the approvals that were closed, and any pause.'),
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
      const { rulebook } = visit.core;
      const all = revocablesOf(rulebook);
      const target = named(words, all);
      if (target) return revokeIt(visit, target);
      const mine = all.filter((one) => mayStop(rulebook, visit.person, ownersOf(rulebook, one)));
      return picker(visit, 'revoke', words, mine);
    },
    async restore(visit, words) {
      const { core, person } = visit;
      // A revocation outlives its name's place in the config.
      const revoked = (await namedHolds(core))
        .filter(({ kind }) => kind === 'revoke')
        .map(({ scope, target }) => ({ kind: scope as Revocable['kind'], name: target }));
      const target = named(words, [...revoked, ...revocablesOf(core.rulebook)]);
      if (target) return restoreIt(visit, target);
      return picker(visit, 'restore', words, isAdmin(core.rulebook, person) ? revoked : []);
    },
  },
  actions: { revoke: pressed(revokeIt), restore: pressed(restoreIt), 'renew-login': tryLoginAgain },
  drawers: { login: drawLogin },
};
