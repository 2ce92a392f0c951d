import { changeLogin, enterCode } from '../../src/operations/keys/login.ts';
import { idsOf, PEOPLE, slackUser, teamsUser } from '../support/sample.ts';
import { startWorld } from '../support/world.ts';

/** `coder` has no key of its own. Each person approves their own notes, and a lead approves a deletion. */
const CODER = {
  agents: {
    coder: {
      users: ['engineers'],
      owner: 'ana',
      approvers: ['requester'],
      allowed_tools: ['notes.*', 'invoices.*', 'refunds.*', 'signoff.schedule'],
    },
  },
  rules: [
    { tools: ['invoices.list'], decision: 'allow' },
    { tools: ['refunds.create'], when: 'args.amount <= 50.0', decision: 'allow' },
    { tools: ['invoices.delete'], decision: 'ask', approvers: ['leads'], exclude_requester: true },
  ],
};

/**
 * `engineers` is a Slack user group or a team in Teams, with ben, cy, the guest gus and `count` people whom the
 * config does not name.
 */
export async function startEngineers(on, count = 0, config = {}) {
  const unnamed = Array.from({ length: count }, (_, index) => `dev${index}`);
  let members = ['ben', 'cy', 'gus', ...unnamed];
  const world = await startWorld({
    on,
    slack: {
      users: unnamed.map((name) => ({ id: slackUser(name), name, kind: 'member' })),
      groups: { SENGINEERS: members.map(slackUser) },
    },
  });
  const { chat } = world;
  let team;
  if (on === 'teams') {
    for (const name of unnamed) chat.people[name] = chat.sim.addPerson(name, { id: teamsUser(name) });
    team = chat.sim.addChannel('engineering', { members: members.map((name) => chat.people[name]) });
  }
  const engineers = team ? { teams_team: team.teamId } : { slack_group: 'SENGINEERS' };
  await world.reload({ groups: { engineers }, ...CODER });
  if (Object.keys(config).length > 0) await world.reload(config);

  return Object.assign(world, {
    unnamed,
    connect: (name) => connect(world, name),
    personOf: (name) => (name in PEOPLE ? name : `${on}:${idsOf(name)[on]}`),
    async setMember(name, isMember) {
      members = isMember ? [...members, name] : members.filter((one) => one !== name);
      if (team) await chat.sim[isMember ? 'join' : 'leave'](team, chat.people[name]);
      else await chat.sim.setGroup('SENGINEERS', members.map(slackUser));
      await world.advance(16_000);
    },
  });
}

export const startLogin = (world, fields = {}) =>
  world.withKey('none').post('/v1/logins', { agent: 'coder', computer: 'a-laptop', ...fields });

export const collect = (world, { secret }) => world.withKey('none').post('/v1/logins/key', { secret });

/** The whole login, through chat. Gives the person's agent, with its `key`. */
export async function connect(world, name, fields) {
  const login = await startLogin(world, fields);
  const person = world.chat.as(name);
  await person.press(await person.type(`@${name}`, `login ${login.code}`), 'Connect');
  const { key, detail } = await collect(world, login);
  if (!key) throw new Error(detail);
  return { ...world.withKey(key), key };
}

/** The same without the round trips through chat. */
export async function connectQuickly(world, name, agent = 'coder') {
  const { core } = world.replicas[0];
  const account = `${world.chat.name}:${idsOf(name)[world.chat.name]}`;
  const login = await startLogin(world, { agent });
  const typist = { person: core.rulebook.directory.personWith(account), account, isMember: true };
  await changeLogin(core, typist, await enterCode(core, typist, login.code), 'confirmed');
  const { key } = await collect(world, login);
  return { ...world.withKey(key), key };
}

export const note = (text, fields = {}) => ({ tool: 'notes.write', args: { text }, ...fields });
export const read = () => ({ tool: 'invoices.list', args: {} });
