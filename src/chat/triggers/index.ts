import { type TriggerSheet, triggerSheets } from '../../operations/triggers/sheet.ts';
import { disable, enable } from '../../operations/triggers/switch.ts';
import { found } from '../../wire/problems.ts';
import { picker } from '../controls/picker.ts';
import type { ActionHandler, CommandHandler, Feature, Visit } from '../feature.ts';
import type { Reply } from '../platform.ts';
import { disabledView, enabledView } from './receipt.ts';
import { triggerNamed, triggersView } from './status.ts';

const SWITCHES = {
  disable: { operate: disable, receipt: disabledView },
  enable: { operate: enable, receipt: enabledView },
};
type Verb = keyof typeof SWITCHES;

async function act(visit: Visit, verb: Verb, before: TriggerSheet): Promise<Reply> {
  const { operate, receipt } = SWITCHES[verb];
  const switched = await operate(visit.core, visit.person, before.name);
  const [after = before] = await triggerSheets(visit.core, { names: [before.name] });
  return { kind: 'message', view: await receipt(visit, await visit.promptly(), after, switched) };
}

const command =
  (verb: Verb): CommandHandler =>
  async (visit, words) => {
    const trigger = await triggerNamed(visit, words);
    return trigger ? act(visit, verb, trigger) : picker(visit, verb, words);
  };

const action =
  (verb: Verb): ActionHandler =>
  async (visit, [name = '']) =>
    act(visit, verb, found(await triggerNamed(visit, name), 'schedule or trigger'));

const list: ActionHandler = async (visit, [agent, page]) => ({
  kind: 'message',
  replace: page !== undefined,
  view: await triggersView(visit, await visit.here(), agent || undefined, Number(page ?? 0)),
});

const listPrivately: ActionHandler = async (visit) => ({
  kind: 'dialog',
  view: await triggersView(visit, visit.privately(), undefined, 0),
});

export const triggers: Feature = {
  commands: { 'schedule-disable': command('disable'), 'schedule-enable': command('enable') },
  actions: {
    'schedule-disable': action('disable'),
    'schedule-enable': action('enable'),
  },
  harmless: { triggers: list, 'triggers-privately': listPrivately },
};
