import { createInterface } from 'node:readline/promises';

/** What the person types. Empty when there is no terminal, or when they give up. */
export async function prompt(question: string): Promise<string> {
  if (!process.stdin.isTTY) return '';
  const terminal = createInterface(process.stdin, process.stdout);
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const typed = await Promise.race([terminal.question(question).catch(() => ''), closed]);
  terminal.close();
  return typed.trim();
}
