import { changeLogin, enterCode, type LoginSheet } from '../../operations/keys/login.ts';
import type { Typist } from '../../rules/keys/login.ts';
import { Problem } from '../../wire/problems.ts';
import type { ActionHandler, CommandHandler, Visit } from '../feature.ts';
import { aside, buttons, labelled, present, text } from '../layout/words.ts';
import { typed } from '../typed.ts';
import type { View } from '../view.ts';
import { clientFields } from './wording.ts';

const typistOf = ({ person, sender }: Visit): Typist => ({
  person,
  account: `${sender?.platform}:${sender?.user}`,
  isMember: sender?.membership === 'member',
});

function confirmationOf(visit: Visit, { ref, agent, client, createdAt }: LoginSheet): View {
  const context = visit.privately();
  return {
    title: 'Connect as yourself?',
    blocks: present(
      text(`This asks for a key with which ${agent} acts for you.`),
      clientFields(context, client),
      aside('It gave that name itself, at ', { time: createdAt }),
      labelled(
        'Warning',
        'connect only if you have just started this login yourself. If someone else sent you the code, they would act as you.',
      ),
      buttons(
        context.button('Connect', ['connect', ref], { style: 'primary', opensDialog: true }),
        context.button('Cancel', ['dismiss-login', ref], { opensDialog: true }),
      ),
    ),
  };
}

export const login: CommandHandler = async (visit, words) => {
  if (words === '')
    throw new Problem(
      'invalid_request',
      'Run signoff login AGENT on your computer first. It prints the line to type here.',
    );
  const sheet = await enterCode(visit.core, typistOf(visit), words);
  const view = confirmationOf(visit, sheet);
  if (visit.place.kind !== 'shared') return { kind: 'dialog', view };
  const open = (await visit.here()).button('See who asks', ['show-login', sheet.ref], { opensDialog: true });
  return { kind: 'dialog', view, opener: { title: 'Your login is private', blocks: present(buttons(open)) } };
};

export const showLogin: ActionHandler = async (visit, [ref = '']) => ({
  kind: 'dialog',
  view: confirmationOf(visit, await changeLogin(visit.core, typistOf(visit), { ref })),
});

export const connect: ActionHandler = async (visit, [ref = '']) => {
  const { agent, client } = await changeLogin(visit.core, typistOf(visit), { ref }, 'confirmed');
  const blocks = present(
    text(`This may now collect its key. With it, ${agent} acts for you.`),
    clientFields(visit.privately(), client),
    text('To see or revoke your keys, type ', typed(visit, 'keys', '')),
  );
  return { kind: 'dialog', view: { title: 'Connected', blocks } };
};

export const dismiss: ActionHandler = async (visit, [ref = '']) => {
  await changeLogin(visit.core, typistOf(visit), { ref }, 'denied');
  const blocks = [text('No key was given, and the code no longer works.')];
  return { kind: 'dialog', view: { title: 'Not connected', blocks } };
};
