import path from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { approveWithNote, denyWithNote, editAndApprove, statesIn, tell } from '../client/support.ts';
import { connect } from '../keys/support.ts';
import { FILES_SERVER, HOSTS, startComputer } from './computer.ts';

async function guarded(name, options = {}) {
  const computer = await startComputer(name, options);
  expect(await computer.signoff(['hook', 'install', name, '--trust'])).toMatchObject({ code: 0 });
  return computer;
}

const filesIn = (project) => ({ command: process.execPath, args: [FILES_SERVER, project] });

describe.each(Object.keys(HOSTS))('%s', (name) => {
  const { shell, mcp } = HOSTS[name];

  test('allow, approve with a note, deny with a note, and edit', async () => {
    const { world, model, session, card, has, project } = await guarded(name);
    // Codex cannot take an edit, so its model does as the denial tells it.
    const again = name === 'codex' ? [shell('touch edited')] : [];
    const ended = session(
      ...['pwd', 'touch approved', 'touch denied', 'touch asked'].map((one) => shell(one)),
      ...again,
    );
    await card('touch approved');
    await approveWithNote(world, 'Only this once', '@ana');
    await card('touch denied');
    await denyWithNote(world, 'Use the other name', '@ana');
    await card('touch asked');
    await editAndApprove(world, 'command', 'touch edited', '@ana');
    expect(await ended).toMatchObject({ code: 0 });

    expect(['approved', 'denied', 'asked', 'edited'].filter(has)).toEqual(['approved', 'edited']);
    expect(model.heard(0)).toContain(project);
    expect(model.heard(1)).toContain('The approver’s note: Only this once');
    expect(model.heard(2)).toMatch(/ana denied.*Use the other name/);
    expect(model.heard(3)).toMatch(/An approver changed.*touch edited/);
    expect(await statesIn(world)).toEqual(['completed', 'completed', 'denied', 'superseded', 'completed']);
  });

  test('one press allows work in the folder for that session alone, and a reply reaches the model', async () => {
    const { world, model, session, card, has } = await guarded(name);
    const ana = world.chat.as('ana');
    const reply = async () => {
      await tell(world, (await world.sql('select ref from tasks'))[0].ref, 'Keep it short');
      return shell('touch second');
    };
    const ended = session(shell('touch first'), reply, shell('git push --force'));
    await ana.click(await card('touch first'), 'Allow for this session');
    await ana.click(await card('git push'), 'Deny');
    await ended;
    expect(model.heard(1)).toMatch(/ana wrote to you in chat.*Keep it short/);
    expect(await world.sql('select ref from grants')).toEqual([]);

    const next = session(shell('touch third'));
    await ana.click(await card('touch third'), 'Deny');
    await next;
    expect(['first', 'second', 'third'].filter(has)).toEqual(['first', 'second']);
  });

  test('with a personal key in Teams, a grant can follow a reply, stops at a pause, and is revoked', async () => {
    const agent = { users: ['ana', 'ben'], approvers: ['requester'] };
    const { world, model, env, session, card, has } = await guarded(name, { on: 'teams', agent });
    env.SIGNOFF_KEY = (await connect(world, 'ana')).key;
    const ana = world.chat.as('ana');
    const after = (act, command) => async () => {
      await act((await world.sql('select ref from tasks'))[0].ref);
      return shell(command);
    };
    const ended = session(
      shell('pwd'),
      after((ref) => tell(world, ref, 'Keep it short'), 'touch first'),
      after((ref) => ana.type('@ana', `pause ${ref}`), 'touch paused'),
      after((ref) => ana.type('@ana', `resume ${ref}`), 'touch second'),
      after(async () => ana.press(await ana.type('@ana', 'approvals'), 'Revoke'), 'touch revoked'),
    );
    await ana.click(await card('touch first'), 'Allow for this session');
    await ana.click(await card('touch revoked'), 'Deny');
    await ended;
    expect(model.heard(1)).toContain('Keep it short');
    expect(model.heard(2)).toContain('ana paused');
    expect(['first', 'paused', 'second', 'revoked'].filter(has)).toEqual(['first', 'second']);
  });

  test('a call to the gateway asks once, and another server called signoff gets no pass', async () => {
    const write = (file) => ({ path: file, content: 'a' });
    const bridge = ({ env: { SIGNOFF_URL, SIGNOFF_KEY } }) => ({
      signoff: {
        command: process.execPath,
        args: [inject('main'), 'mcp'],
        env: { SIGNOFF_URL, SIGNOFF_KEY },
      },
    });
    const agent = { allowed_tools: ['mcp.*', 'write.*'] };
    // The gateway lists write.file as write_file, which is also a tool of the other server.
    const tools = {
      'write.file': { schema: { type: 'object' }, http: { method: 'POST', url: 'http://127.0.0.1:1/' } },
    };
    for (const [servers, called] of [
      [bridge, ['mcp.signoff.write_file', 'write.file']],
      [({ project }) => ({ signoff: filesIn(project) }), ['mcp.signoff.write_file']],
    ]) {
      const { world, session, card, project, has } = await guarded(name, { servers, agent, tools });
      const ended = session(mcp('signoff', 'write_file', write(path.join(project, 'a'))));
      await world.chat.as('ana').click(await card(called.at(-1)), 'Deny');
      await ended;
      const calls = await world.sql("select document->>'tool' as tool from calls order by created_at");
      expect([calls.map(({ tool }) => tool), has('a')]).toEqual([called, false]);
      expect(world.chat.cards('@ana')).toHaveLength(1);
    }
  });

  test('a pause stops even what a rule allows, and so does a server that is down', async () => {
    const rules = [{ tools: ['shell.run'], decision: 'allow' }];
    const { world, model, session, has } = await guarded(name, { rules });
    const pause = async () => {
      await world.chat.as('ana').type('@ana', 'pause coder');
      return shell('touch paused');
    };
    await session(shell('touch first'), pause);
    expect(model.heard(1)).toContain('ana paused coder');
    await world.restart(() => session(shell('touch down')));
    expect(model.heard(0)).toContain('No answer from Signoff');
    expect(['first', 'paused', 'down'].filter(has)).toEqual(['first']);
  });

  test('a rule knows an MCP tool by its server and name, and a failed command is failed', async () => {
    const rules = [
      { tools: ['mcp.my_files.write_file'], decision: 'deny', reason: 'files stay as they are' },
    ];
    const { world, model, session, has, project } = await guarded(name, {
      rules,
      servers: ({ project }) => ({ my_files: filesIn(project) }),
    });
    await session(
      shell('ls nothing'),
      mcp('my_files', 'write_file', { path: path.join(project, 'a'), content: 'a' }),
    );
    expect(model.heard(1)).toContain('files stay as they are');
    expect(has('a')).toBe(false);
    // Codex does not tell a hook how a command went.
    expect(await statesIn(world)).toEqual([name === 'codex' ? 'completed' : 'failed', 'denied']);
  });
});

test('the workdir that Codex’s model picks is not the boundary, even in its first call', async () => {
  const { world, model, session, card, home, write } = await guarded('codex');
  write(path.join(home, 'diary.txt'), 'Dear diary');
  const ended = session(HOSTS.codex.shell('cat diary.txt', { workdir: home }));
  await world.chat.as('ana').click(await card('cat diary.txt'), 'Deny');
  await ended;
  expect(model.heard(0)).toContain('ana denied');
});

test('a patch that Codex sends as a command leaves no call unknown', async () => {
  const rules = [{ tools: ['shell.run', 'file.patch'], decision: 'allow' }];
  const { world, session, has } = await guarded('codex', { rules });
  await session(
    HOSTS.codex.shell("apply_patch <<'E'\n*** Begin Patch\n*** Add File: a\n+a\n*** End Patch\nE"),
  );
  expect([has('a'), await statesIn(world)]).toEqual([true, ['completed', 'completed']]);
});

test('Gemini’s narration raises no card, and a note reaches its model with an error too', async () => {
  const { world, model, session, card } = await guarded('gemini');
  const ended = session(
    { name: 'update_topic', input: { title: 'Look', summary: 'Looking', strategic_intent: 'To look' } },
    { name: 'read_file', input: { file_path: 'credentials.json' } },
  );
  await card('credentials.json');
  await approveWithNote(world, 'Do not copy it', '@ana');
  await ended;
  expect(model.heard(1)).toMatch(/File not found.*Do not copy it/);
  expect(await statesIn(world)).toEqual(['completed', 'failed']);
});

test('Codex is denied a shell that it could type into', async () => {
  const { world, model, session } = await guarded('codex');
  await session(HOSTS.codex.shell('bash', { tty: true }));
  expect(model.heard(0)).toContain('Send each command by itself');
  expect(await statesIn(world)).toEqual(['denied']);
});

test('Codex’s tools for subagents, and a look at an image in the folder, raise no card', async () => {
  const { world, session } = await guarded('codex');
  const ended = session(
    { namespace: 'multi_agent_v1', name: 'wait_agent', input: { targets: ['nobody'] } },
    { name: 'view_image', input: { path: 'screen.png' } },
  );
  expect(await ended).toMatchObject({ code: 0 });
  const calls = await world.sql("select document->>'tool' as tool from calls order by created_at");
  expect(calls).toEqual([{ tool: 'session.wait_agent' }, { tool: 'file.read' }]);
  await world.settled();
  expect(world.chat.cards('@ana')).toEqual([]);
});

const GEMINI_REFUSES = `[[rule]]
toolName = "run_shell_command"
commandPrefix = "touch refused"
decision = "deny"
priority = 100
`;

test.each([
  ['claude-code', '../project/.claude/settings.json', { permissions: { deny: ['Bash(touch refused)'] } }],
  ['gemini', '.gemini/policies/own.toml', GEMINI_REFUSES],
])('a call that %s itself refuses raises no alarm, and loses no reply', async (name, file, settings) => {
  const { world, model, session, card, has, home, write } = await guarded(name);
  write(path.join(home, file), settings);
  const { shell } = HOSTS[name];
  const reply = async () => {
    await tell(world, (await world.sql('select ref from tasks'))[0].ref, 'Keep it short');
    return shell('touch refused');
  };
  const ended = session(shell('touch first'), reply, shell('touch refused'), shell('touch last'));
  await world.chat.as('ana').click(await card('touch first'), 'Allow for this session');
  await ended;
  expect(['first', 'refused', 'last'].filter(has)).toEqual(['first', 'last']);
  expect(await statesIn(world)).toEqual(['completed', 'unknown', 'unknown', 'completed']);
  expect(
    [1, 2, 3]
      .map(model.heard)
      .join()
      .match(/Keep it short/g),
  ).toHaveLength(1);
  await world.settled();
  expect(world.chat.cards('@ana').filter(({ text }) => text.includes('touch refused'))).toEqual([]);
});

const options = ['Postgres', 'SQLite'].map((label) => ({ label, description: `Use ${label}` }));
const question = { question: 'Which database?', header: 'Database', options };

test.each([
  ['claude-code', { name: 'AskUserQuestion', input: { questions: [{ ...question, multiSelect: false }] } }],
  [
    'codex',
    {
      namespace: 'message_user',
      name: 'request_user_input',
      input: { questions: [{ ...question, id: 'db' }] },
    },
  ],
])('a question of %s is answered in chat', async (name, step) => {
  const { world, model, session, card } = await guarded(name, {
    agent: { allowed_tools: ['session.*', 'signoff.ask'] },
  });
  const ended = session(step);
  await world.chat.as('ana').click(await card('Which database'), 'SQLite');
  await ended;
  expect(model.heard(0)).toMatch(/Which database.*SQLite/);
  expect(await statesIn(world)).toEqual(['completed', 'completed']);
});

// Gemini offers its tool for questions only on its screen.
test.runIf(process.platform === 'linux')(
  'a question of gemini is answered in chat, while its screen says that a card waits',
  async () => {
    const { world, model, card, atTerminal } = await guarded('gemini', {
      agent: { allowed_tools: ['session.*', 'signoff.ask'] },
    });
    const { screen } = atTerminal('gemini -i Go --model gemini-2.5-flash', {
      name: 'ask_user',
      input: { questions: [{ ...question, type: 'choice' }] },
    });
    const asked = await card('Which database');
    await expect.poll(screen).toContain('a card is waiting in chat');
    await world.chat.as('ana').click(asked, 'SQLite');
    await expect.poll(() => model.heard(0)).toMatch(/Which database.*SQLite/);
  },
);
