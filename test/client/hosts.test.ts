import { expect, test } from 'vitest';
import { callOf } from '../../src/cli/hooks/call.ts';
import { hostOf } from '../../src/cli/hooks/hosts.ts';
import { askingOf } from '../../src/cli/hooks/questions.ts';

// The events are as the real hosts sent them.
const [codex, gemini] = [hostOf('codex'), hostOf('gemini')];
const FOLDER = '/nowhere/shop';

test.each([
  [
    {
      tool_name: 'mcp_my_files_write_file',
      mcp_context: { server_name: 'my_files', tool_name: 'write_file' },
    },
    'mcp.my_files.write_file',
  ],
  [{ tool_name: 'update_topic' }, 'session.update_topic'],
  [{ tool_name: 'web_fetch' }, 'host.web_fetch'],
])('Gemini’s %j is %s', (event, tool) => {
  expect(callOf(gemini, { ...event, tool_input: {} }, FOLDER).tool).toBe(tool);
});

test.each([
  ['Output: ok\nProcess Group PGID: 7', { outcome: 'succeeded' }],
  ['Output: a\nExit Code: 1\nb\nProcess Group PGID: 7', { outcome: 'succeeded' }],
  ['Output: no\nExit Code: 2\nProcess Group PGID: 7', { outcome: 'failed', error: 'Exit Code: 2' }],
  ['Output: (empty)\nSignal: 9\nBackground PIDs: 8, 9', { outcome: 'failed', error: 'Signal: 9' }],
  ['Command was cancelled by user before it could complete.', { outcome: 'unknown' }],
])('Gemini’s command that says %j is %j', (text, ending) => {
  const tool_response = { llmContent: `<untrusted_context>\n${text}\n</untrusted_context>` };
  expect(gemini.after.AfterTool({ tool_name: 'run_shell_command', tool_response })).toMatchObject(ending);
});

test('a note reaches Gemini’s model with an error too', () => {
  expect(gemini.tellAfter('A note', { tool_response: { error: { message: 'No such file' } } })).toEqual({
    decision: 'deny',
    reason: 'No such file\n\nA note',
  });
});

test('a command elsewhere keeps the session’s folder as cwd, and no edit can move either', () => {
  const event = { tool_name: 'Bash', tool_input: { command: 'ls' }, cwd: '/nowhere/else' };
  const { args, inputOf } = callOf(codex, event, FOLDER);
  expect(args).toEqual({ command: 'ls', cwd: FOLDER, dir_path: '/nowhere/else' });
  expect(inputOf({ ...args, command: 'pwd' })).toEqual({ command: 'pwd' });
  expect(() => inputOf({ ...args, dir_path: FOLDER })).toThrow('changed dir_path');
  expect(() => inputOf({ ...args, cwd: '/' })).toThrow('changed cwd');
});

test.each([
  [{ type: 'text' }, { question: 'Which?' }],
  [{ type: 'yesno' }, { question: 'Which?', choices: ['Yes', 'No'] }],
  [
    { options: [{ label: 'A', description: 'Quick' }, { label: 'B' }] },
    { question: 'Which?\n\nA: Quick', choices: ['A', 'B'] },
  ],
  [
    { options: [{ label: 'A' }], multiSelect: true },
    { question: 'Which?', schema: { properties: { A: { type: 'boolean' } } } },
  ],
])('a host’s question with %j is asked as %j', (fields, args) => {
  expect(askingOf({ question: 'Which?', ...fields })).toEqual(args);
});
