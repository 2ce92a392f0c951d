import type { CallRecord } from '../../wire/calls.ts';
import type { Input } from './hosts.ts';
import { fileNameOf, stateFolder } from './state.ts';

const fs = process.getBuiltinModule('node:fs');
const path = process.getBuiltinModule('node:path');

/**
 * What people have told a session. The server gives each reply once, with whichever call comes next, and that may be a
 * subagent's or one that the host then refuses. So a reply waits in a file until the session's own model can be told.
 */
export class Replies {
  readonly #file: string;
  /** What a subagent is told: those that came with its own call. Undefined for the session's own model. */
  readonly #forSubagent: string[] | undefined;

  constructor(event: Input) {
    this.#file = path.join(stateFolder('sessions'), `${fileNameOf(event)}.replies`);
    this.#forSubagent = event.agent_id ? [] : undefined;
  }

  add(record: CallRecord | undefined): void {
    for (const { from, text } of record?.messages ?? []) {
      const line = `${from} wrote to you in chat: ${JSON.stringify(text)}`;
      fs.appendFileSync(this.#file, `${line}\n`, { mode: 0o600 });
      this.#forSubagent?.push(line);
    }
  }

  /** Oldest first. Of two hooks that run side by side, only one gets each. */
  take(): string[] {
    if (this.#forSubagent) return this.#forSubagent.splice(0);
    const taken = `${this.#file}.${process.pid}`;
    try {
      fs.renameSync(this.#file, taken);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
      throw error;
    }
    const lines = fs.readFileSync(taken, 'utf8').split('\n').filter(Boolean);
    fs.rmSync(taken);
    return lines;
  }
}
