import { once } from 'node:events';
import { createServer } from 'node:http';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { startSlackSimulator } from '../../src/playground/slack/index.ts';
import { createSlack } from '../../src/slack/index.ts';
import { SCOPES } from '../../src/slack/wiring.ts';

export const USERS = [
  { id: 'UANA', name: 'ana' },
  { id: 'UBEN', name: 'ben' },
  { id: 'UGUEST', kind: 'guest' },
  { id: 'UFOREIGN', kind: 'foreigner' },
];

export const says = (text, title = 'Sample') => ({ title, blocks: [{ type: 'text', line: [text] }] });

export const CARD = {
  title: 'biller asks to run refunds.create',
  blocks: [
    { type: 'fields', fields: [{ name: 'amount', value: ['120'] }] },
    {
      type: 'buttons',
      buttons: [
        { label: 'Approve', action: 'approve', style: 'primary' },
        { label: 'Review', action: 'review', opensDialog: true },
      ],
    },
  ],
};

export const DIALOG = {
  title: 'Review',
  blocks: [
    { type: 'text', line: ['the private part'] },
    { type: 'input', id: 'note', label: 'Note', multiline: true },
    {
      type: 'input',
      id: 'period',
      label: 'For',
      initial: '1h',
      choices: [
        { label: 'An hour', value: '1h' },
        { label: 'A day', value: '1d' },
      ],
    },
    { type: 'buttons', buttons: [{ label: 'Next', action: 'next' }] },
  ],
  submit: { label: 'Approve', action: 'approve-reviewed' },
};

/** A simulator that grants only the manifest's scopes. */
export async function simulator(options = {}) {
  const sim = await startSlackSimulator({
    users: USERS,
    channels: [{ id: 'CTEAM', name: 'team' }],
    scopes: Object.keys(SCOPES),
    ...options,
  });
  onTestFinished(() => sim.close());
  return sim;
}

export function edge(settings, commandPrefix = '') {
  const logged = [];
  const log = pino({ level: 'trace' }, { write: (line) => logged.push(line) });
  const slack = createSlack({ settings, commandPrefix, log });
  onTestFinished(() => slack.stop());
  return { slack, logged };
}

/** The edge, started against a simulator. `answer` holds the handlers' replies; `heard`, their calls. */
export async function running({ transport = 'http', commandPrefix, sim: shared, ...options } = {}) {
  const sim = shared ?? (await simulator(options));
  const { slack, logged } = edge(sim.settings(transport), commandPrefix);
  const answer = {
    command: () => ({ kind: 'notice', text: 'Done' }),
    press: () => ({ kind: 'notice', text: 'Done' }),
    homeOpened: ({ user }) => slack.publishHome(user, answer.home()),
    home: () => CARD,
    readersChanged() {},
    groupChanged() {},
    replyPosted() {},
  };
  const heard = Object.fromEntries(Object.keys(answer).map((name) => [name, []]));
  const handler = (name) => async (first, second) => {
    heard[name].push(name === 'readersChanged' ? second : first);
    return answer[name](first);
  };
  await slack.start(Object.fromEntries(Object.keys(answer).map((name) => [name, handler(name)])));
  const url = slack.requestListener && (await serve(slack.requestListener));
  sim.sendTo(url);
  const post = async (view = CARD, conversation = 'CTEAM') => {
    await slack.post(conversation, view, 'key');
    return sim.messages(conversation).at(-1);
  };
  return { sim, slack, answer, heard, logged, url, post, ana: sim.as('UANA'), ben: sim.as('UBEN') };
}

export async function serve(listener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}/slack/events`;
}

export const calls = (sim, method) => sim.requests.filter((request) => request.method === method);

/** A reply that the test gives when it chooses. */
export function held() {
  let give;
  const reply = new Promise((resolve) => {
    give = resolve;
  });
  return { reply, give };
}
