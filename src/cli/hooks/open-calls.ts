import { objectIn } from '../../client/link.ts';
import type { CallDocument, Outcome } from '../../wire/calls.ts';
import type { Input } from './hosts.ts';
import { fileNameOf, stateFolder } from './state.ts';

const fs = process.getBuiltinModule('node:fs');
const path = process.getBuiltinModule('node:path');

/** A call that one run of the hook leaves for a later one to close. */
export interface OpenCall {
  call_id: string;
  claim_id: string;
  at: number;
  /** The host's names for the tool, for this use of it, and for the subagent that used it. */
  tool_name: unknown;
  tool_use_id: unknown;
  agent_id: unknown;
  /** For a host that gives a use no id: each input by which it may name it. */
  inputs?: Input[] | undefined;
  /** An edit that is approved and unclaimed, until the model makes that very call. */
  offer?: CallDocument | undefined;
  /** What the model is to be told with the tool's result. */
  context?: string | undefined;
  /** A result that the server has yet to take. */
  result?: { outcome: Outcome; evidence?: string | undefined } | undefined;
}

/** One conversation's open calls. Each has a file of its own, because hooks run side by side. */
export class OpenCalls {
  readonly #folder: string;
  readonly #prefix: string;

  constructor(event: Input) {
    this.#folder = stateFolder('hooks');
    this.#prefix = `${fileNameOf(event)}+`;
  }

  /** Newest first. */
  list(): OpenCall[] {
    return fs
      .readdirSync(this.#folder)
      .filter((name) => name.startsWith(this.#prefix))
      .flatMap((name) => this.#read(name) ?? [])
      .sort((one, other) => other.at - one.at);
  }

  keep(call: OpenCall): void {
    fs.writeFileSync(this.#fileOf(call), JSON.stringify(call), { mode: 0o600 });
  }

  drop(call: OpenCall): void {
    fs.rmSync(this.#fileOf(call), { force: true });
  }

  #fileOf({ claim_id }: OpenCall): string {
    return path.join(this.#folder, `${this.#prefix}${claim_id}.json`);
  }

  /** Another hook may be writing the file, or may just have dropped it. */
  #read(name: string): OpenCall | undefined {
    try {
      return objectIn(fs.readFileSync(path.join(this.#folder, name), 'utf8')) as OpenCall | undefined;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
      throw error;
    }
  }
}

export const isSame = (one: unknown, other: unknown): boolean =>
  process.getBuiltinModule('node:util').isDeepStrictEqual(one, other);
