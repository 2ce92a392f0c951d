import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import { objectIn } from '../../../client/link.ts';
import type { Input } from '../hosts.ts';

const LONGEST_RUN_MS = 60_000;

const WHY = new Map([
  ['ENOENT', 'It is not on the PATH. To leave it out, name the other hosts.'],
  ['ABORT_ERR', 'It took over a minute.'],
]);

export interface Question {
  /** The hook's commands, as the host's settings have them. */
  commands: string[];
  /** The folder to ask about. Undefined asks about the person's own settings alone. */
  folder: string | undefined;
  /** Whether the person agrees that the host is to trust these commands. */
  mayTrust(): Promise<boolean>;
}

/** A coding agent as it is installed on this computer. */
export interface Program {
  command: string;
  settingsFile(): string;
  /** Asks the host itself, without a word to a model. Undefined if it runs the hook, and otherwise what to do. */
  whyInactive(question: Question): Promise<string | undefined>;
  /** Where the hook does not run even so. */
  caveat?: string;
}

/** Starts a program that takes and gives a JSON object a line. */
export function start(command: string, args: string[], cwd: string, env: NodeJS.ProcessEnv = {}) {
  const signal = AbortSignal.timeout(LONGEST_RUN_MS);
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env }, signal });
  let stderr = '';
  child.stderr.on('data', (text) => {
    stderr += text;
  });
  // It may end without reading its input.
  child.stdin.on('error', () => {});
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const ended = once(child, 'close').then(
    ([code]) => ({
      code,
      lastWords: stripVTControlCharacters(stderr).trim().split('\n').slice(-2).join(' '),
    }),
    (error) => ({
      code: null,
      lastWords: WHY.get(error.code) ?? error.message,
    }),
  );
  return {
    send: (message: Input) => void child.stdin.write(`${JSON.stringify(message)}\n`),
    /** The next line that `isAnswer` takes. */
    async read(isAnswer: (message: Input) => boolean): Promise<Input> {
      for (let line = await lines.next(); !line.done; line = await lines.next()) {
        const message = objectIn(line.value);
        if (message && isAnswer(message)) return message;
      }
      throw new Error(`${command} gave no answer. ${(await ended).lastWords}`);
    },
    end() {
      child.stdin.end();
      return ended;
    },
  };
}
