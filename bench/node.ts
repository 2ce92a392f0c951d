import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Runs Node to its end with only the environment given, and resolves to what it printed. */
export async function node(
  args: string[],
  { input = '', cwd, env = {} }: { input?: string; cwd: string; env?: object },
) {
  const running = promisify(execFile)(process.execPath, args, { cwd, env: { ...env } });
  running.child.stdin?.end(input || undefined);
  return (await running).stdout;
}
