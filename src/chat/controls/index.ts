import { cancel } from '../../operations/controls/cancel.ts';
import { disconnect, pause, reconnect, resume } from '../../operations/controls/hold.ts';
import { type Effect, outlookFor, receiptFor } from '../../operations/controls/receipt.ts';
import type { Target } from '../../operations/controls/target.ts';
import type { ActionHandler, CommandHandler, Feature, Visit } from '../feature.ts';
import { text } from '../layout/words.ts';
import type { Reply } from '../platform.ts';
import type { View } from '../view.ts';
import { askToCancelAll, keepWork } from './ask-first.ts';
import { picker } from './picker.ts';
import { cancelView, holdView, restartView } from './receipt.ts';
import { environmentsNamed, refuseUnlessInReach, workNamed } from './targets.ts';

const OPERATIONS = { pause, resume, cancel, disconnect, reconnect };
type Verb = keyof typeof OPERATIONS;

async function act(visit: Visit, verb: Verb, target: Target, replace?: boolean): Promise<Reply> {
  // The control goes first: it never waits for a platform to say who reads its receipt.
  const effect = await OPERATIONS[verb](visit.core, visit.person, target);
  return { kind: 'message', replace, view: await receiptOf(visit, verb, effect) };
}

async function receiptOf(visit: Visit, verb: Verb, effect: Effect): Promise<View> {
  const context = await visit.promptly();
  if (verb === 'resume' || verb === 'reconnect')
    return restartView(visit, context, verb, await outlookFor(visit.core, context.audience, effect));
  const receipt = await receiptFor(visit.core, context.audience, effect);
  return verb === 'cancel' ? cancelView(visit, context, receipt) : holdView(visit, context, verb, receipt);
}

const command =
  (verb: Verb): CommandHandler =>
  async (visit, words) => {
    const named = await (verb === 'disconnect' || verb === 'reconnect' ? environmentsNamed : workNamed)(
      visit,
      words,
    );
    const matches = named.filter(({ kind }) => verb !== 'cancel' || kind !== 'all');
    const [target] = matches;
    if (matches.length > 1)
      return picker(visit, verb, words, [
        text({ bold: 'More than one thing has that name. Nothing was changed.' }),
      ]);
    return target ? act(visit, verb, target) : picker(visit, verb, words);
  };

const action =
  (verb: Verb): ActionHandler =>
  async (visit, [kind, name = '']) => {
    if (verb === 'cancel' && kind === 'agent') return askToCancelAll(visit, name);
    if (kind === 'task' || kind === 'environment') await refuseUnlessInReach(visit, name);
    return act(visit, verb, { kind: kind as Target['kind'], name });
  };

const verbs = Object.keys(OPERATIONS) as Verb[];

export const controls: Feature = {
  commands: Object.fromEntries(verbs.map((verb) => [verb, command(verb)])),
  actions: {
    ...Object.fromEntries(verbs.map((verb) => [verb, action(verb)])),
    'cancel-all': (visit, [name = '']) => act(visit, 'cancel', { kind: 'agent', name }, true),
  },
  harmless: { 'keep-work': keepWork },
};
