import type { CommandName } from '../command-table.ts';
import { type ActionHandler, type Chat, type Feature, notice, type Visit } from '../feature.ts';
import { present, text } from '../layout/words.ts';
import { plainName } from '../parse.ts';
import type { Platform, Readers, Reply, Sighting } from '../platform.ts';
import type { Block, View } from '../view.ts';
import { SAMPLE_TAG, SAMPLE_VERB, Samples } from './samples.ts';
import { channelsOn, codeOf, QUESTIONS, questionsOn, report, type StepName } from './steps.ts';

const MOST_CHANNELS = 10;
const ROUND_TRIP = '"a" &amp; <b> *c* :smile: é\n  https://example.com/?d=1&e=2';
const YES_OR_NO = [
  { label: 'Yes', value: 'yes' },
  { label: 'No', value: 'no' },
];
const READERS: Record<Readers, string> = {
  members: 'only members of your organisation',
  guests: 'members and guests',
  foreigners: 'people of another organisation too',
  unproven: 'perhaps outsiders too, so its cards show no arguments',
  unknown: 'not known, so its cards show no arguments',
};

function tell({ core, sender, person }: Visit, step: StepName, passed = true): void {
  if (sender) report(core, { platform: sender.platform, person }, step, passed);
}

/** Undefined unless the words are the person's code, which stands for no target and so stops nothing. */
export function checkedCommand(visit: Visit, name: CommandName, words: string): Reply | undefined {
  if (name !== 'pause' && name !== 'cancel') return undefined;
  if (plainName(words).toLowerCase() !== codeOf(visit.core, visit.person)) return undefined;
  tell(visit, name);
  return notice(`Your ${name} command arrived. It was part of a check, so nothing was changed.`);
}

export function checkedSighting({ core }: Chat, { platform, directWith, message, tag }: Sighting): void {
  if (tag !== SAMPLE_TAG || !directWith || !/^[\w:-]{1,100}$/.test(message)) return;
  report(
    core,
    { platform, person: core.rulebook.directory.personAt(platform, directWith) },
    'refresh',
    message,
  );
}

const answer: ActionHandler = async (visit, [button, ref], inputs, press) => {
  const platform = visit.sender && visit.platforms[visit.sender.platform];
  if (button === 'press' || !platform) {
    tell(visit, 'press');
    tell(visit, 'member', visit.sender?.membership === 'member');
    if (platform?.updatePressed && press?.responseUrl) {
      const card = new Samples(visit.core, visit.person).pressedCard(ref);
      await platform.updatePressed(press.responseUrl, card).then(
        () => tell(visit, 'editByPress'),
        () => tell(visit, 'editByPress', false),
      );
    }
    return notice('Your press arrived. The card is a sample, so nothing was decided.');
  }
  const questions = questionsOn(visit.core, platform);
  if (button === 'open' || questions.some((name) => !inputs[name]))
    return { kind: 'dialog', view: await formOf(visit, platform, inputs) };
  tell(visit, 'dialog');
  tell(visit, 'input', inputs.unchanged === ROUND_TRIP);
  for (const name of questions) tell(visit, name, inputs[name] === 'yes');
  return notice('Your answers arrived. The results are in your terminal.');
};

async function formOf(visit: Visit, platform: Platform, inputs: Record<string, string>): Promise<View> {
  const { core, person } = visit;
  const fields = await Promise.all(
    channelsOn(core, platform.name)
      .slice(0, MOST_CHANNELS)
      .map(async ([name, id]) => ({ name, value: [READERS[await platform.readers(id)]] })),
  );
  const questions = questionsOn(core, platform).flatMap((id) =>
    present<Block>(id === 'readers' && { type: 'fields', fields }, {
      type: 'input',
      id,
      label: QUESTIONS[id].ask,
      choices: YES_OR_NO,
      required: true,
      initial: inputs[id] || undefined,
    }),
  );
  return {
    title: 'What do you see?',
    submit: visit.privately().button('Send', [SAMPLE_VERB, 'send']),
    blocks: present<Block>(
      Object.keys(inputs).length > 0 && text({ bold: 'Answer every question.' }),
      ...new Samples(core, person).awkwardText(),
      ...questions,
      { type: 'input', id: 'unchanged', label: 'Leave this as it is', initial: ROUND_TRIP, multiline: true },
    ),
  };
}

export const liveCheck: Feature = { harmless: { [SAMPLE_VERB]: answer } };
