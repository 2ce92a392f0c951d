import { COMMANDS, commandMeantBy } from '../chat/command-table.ts';
import { nearest } from '../config/suggest.ts';
import { VERSION } from '../wire/version.ts';

const CONTROLS = COMMANDS.filter(({ cli }) => cli);

/** The controls, help, the version, and whatever is none of those. */
export async function runOther(
  name: string,
  args: string[],
  subcommands: Record<string, { summary: string }>,
): Promise<number> {
  const control = CONTROLS.find((one) => one.name === (name === 'status' ? 'agent-status' : name));
  if (control) return (await import('./control.ts')).runControl(control, args);
  if (['help', '--help', '-h'].includes(name)) console.log(usage(subcommands));
  else if (['version', '--version', '-v'].includes(name)) console.log(VERSION);
  else {
    const meant =
      nearest(name, [...Object.keys(subcommands), ...CONTROLS.map((one) => one.name)]) ??
      CONTROLS.find((one) => one.name === commandMeantBy(name))?.name;
    console.error(
      `signoff has no command "${name}".${meant ? ` Did you mean "${meant}"?` : ''} See signoff --help.`,
    );
    return 2;
  }
  return 0;
}

function usage(subcommands: Record<string, { summary: string }>): string {
  const row = (left: string, summary: string) => `  ${left.padEnd(30)}${summary}`;
  return [
    'Usage: signoff COMMAND [--help]',
    '',
    ...Object.entries(subcommands).map(([name, { summary }]) => row(name, summary)),
    '',
    'With SIGNOFF_ADMIN_KEY, for when chat is down:',
    ...CONTROLS.map((control) => row(`${control.name} ${control.usage}`, control.summary)),
  ].join('\n');
}
