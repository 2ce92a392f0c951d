import { parseArgs } from 'node:util';
import type { Playground } from '../playground/index.ts';

const HELP = `Usage: signoff demo [--config FILE] [--port N]

Runs the real server with a simulated Slack and Teams, and shows them on a local page.
It needs no token, listens on 127.0.0.1 only, and removes its data when it ends.

  --config FILE  Try your own policy. Its people and channels are simulated, its keys and credentials
                 are made up, and none of its URLs, webhooks or MCP servers is used.
  --port N       The page's port. By default 4400, or any free one if that is taken.`;

export async function run(args: string[]): Promise<number> {
  const { values } = parseArgs({
    args,
    options: { config: { type: 'string' }, port: { type: 'string' }, help: { type: 'boolean', short: 'h' } },
  });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  const port = values.port === undefined ? undefined : Number(values.port);
  if (port !== undefined && !(/^\d+$/.test(values.port ?? '') && port <= 65_535))
    throw new Error('--port must be a number from 0 to 65535');

  // Ctrl-C arrives twice under npm, from the terminal and passed on, and the second must not cut the clean-up short.
  const stopAsked = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  console.log('Starting the playground…');
  const { startPlayground } = await import('../playground/index.ts');
  const playground = await startPlayground({ config: values.config, port });
  console.log(welcome(playground));
  await stopAsked;
  await playground.stop();
  console.log('\nThe playground has stopped, and its data is removed.');
  return 0;
}

function welcome({ url, apiUrl, keys, curl, notes }: Playground): string {
  return [
    '',
    `  Open ${url}`,
    '',
    'An agent has made its first call there. To ask as an agent of your own:',
    '',
    `  ${curl}`,
    '',
    'Or give your agent, hook or MCP client these:',
    '',
    `  SIGNOFF_URL=${apiUrl}`,
    ...Object.entries(keys).map(([agent, key]) => `  SIGNOFF_KEY=${key}  # ${agent}`),
    '',
    ...notes,
    'Slack and Teams are simulated, and nothing leaves this machine. Ctrl-C ends it.',
  ].join('\n');
}
