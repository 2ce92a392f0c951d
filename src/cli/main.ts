#!/usr/bin/env node

interface Subcommand {
  summary: string;
  /** Nothing is loaded until it is asked for: the hook runs before every tool call. */
  load(): Promise<{ run(args: string[]): Promise<number> }>;
}

const SUBCOMMANDS: Record<string, Subcommand> = {
  init: { summary: 'Write a starter config, keys and the Slack manifest', load: () => import('./init.ts') },
  check: { summary: 'Check the config and the installation', load: () => import('./check.ts') },
  serve: { summary: 'Run the server', load: () => import('./serve.ts') },
  demo: { summary: 'Try it all with a simulated Slack and Teams', load: () => import('./demo.ts') },
  explain: { summary: 'Say which rule decides a call, and why', load: () => import('./explain.ts') },
  replay: { summary: 'Say what another config would have decided', load: () => import('./replay.ts') },
  report: { summary: 'Write a page about cards, with rules to save some', load: () => import('./report.ts') },
  manifest: { summary: 'Write the app manifest for Slack or Teams', load: () => import('./manifest.ts') },
  login: { summary: 'Connect this computer to an agent as yourself', load: () => import('./login.ts') },
  logout: {
    summary: 'End this computer’s key for an agent',
    load: async () => ({ run: (await import('./login.ts')).logout }),
  },
  hook: { summary: 'Guard a coding agent’s tool calls', load: () => import('./hook.ts') },
  mcp: { summary: 'Bridge a stdio MCP client to the gateway', load: () => import('./mcp.ts') },
  audit: { summary: 'Verify, export or look into the ledger', load: () => import('./audit.ts') },
  jobs: { summary: 'List the server’s jobs, and retry those that failed', load: () => import('./jobs.ts') },
  backup: { summary: 'Write all data to a file', load: () => import('./backup.ts') },
  restore: {
    summary: 'Load a backup, or accept a revoked credential again',
    load: () => import('./restore.ts'),
  },
};

async function main([typed = 'help', ...args]: string[]): Promise<number> {
  const name = typed.toLowerCase();
  if (Object.hasOwn(SUBCOMMANDS, name)) return (await (SUBCOMMANDS[name] as Subcommand).load()).run(args);
  const { runOther } = await import('./usage.ts');
  return runOther(name, args, SUBCOMMANDS);
}

try {
  process.exitCode = await main(process.argv.slice(2));
} catch (error) {
  const { describeDatabaseError } = await import('../store/database/errors.ts');
  console.error(describeDatabaseError(error) ?? (error instanceof Error ? error.message : error));
  process.exitCode = 1;
  // What failed may have left a timer running, as PGlite does when it cannot recover its folder.
  setTimeout(() => process.exit(), 1_000).unref();
}
