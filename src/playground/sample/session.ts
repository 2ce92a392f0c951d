import { randomUUID } from 'node:crypto';
import type { Stage } from '../stage.ts';

const cwd = '/home/ben/shop';

const edit = (file: string, old_string: string, new_string: string) => ({
  tool: 'file.edit',
  args: { file_path: `${cwd}/${file}`, old_string, new_string, cwd },
});
const run = (command: string) => ({ tool: 'shell.run', args: { command, cwd } });

/** The calls that the hook would make for a coding agent. */
export async function fixRounding({ agents }: Stage) {
  const session = { id: randomUUID(), host: 'Claude Code', folder: cwd, computer: 'ben-laptop' };
  const steps = [
    edit('src/price.js', 'return Math.floor(cents) / 100;', 'return Math.round(cents) / 100;'),
    edit('test/price.test.js', 'toBe(19.98)', 'toBe(19.99)'),
    run('npm test && git commit -am "Round prices to the nearest cent"'),
    run('git push'),
  ];
  for (const step of steps) if (!(await agents.ask({ agent: 'fixer', session, ...step }))) break;
  await agents.client('fixer').endSession(session.id);
  agents.say('fixer', 'ends its session, and any grant ends with it');
}
