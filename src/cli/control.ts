import { parseArgs } from 'node:util';
import type { COMMANDS } from '../chat/command-table.ts';
import { askServer } from './server-link.ts';

/** A chat command from the terminal, with the admin key. Exits 1 if nothing was done. */
export async function runControl(
  { name, usage, summary }: (typeof COMMANDS)[number],
  args: string[],
): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { help: { type: 'boolean', short: 'h' } },
  });
  if (values.help) {
    console.log(
      `Usage: signoff ${name} ${usage}\n\n${summary}. Needs SIGNOFF_ADMIN_KEY and a running server.`,
    );
    return 0;
  }
  const response = await askServer('/admin/commands', 'admin', {
    command: name,
    target: positionals.join(' '),
  });
  const { done, text } = (await response.json()) as { done: boolean; text: string };
  console.log(text);
  return done ? 0 : 1;
}
