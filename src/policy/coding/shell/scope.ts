import { isUnknown, UNKNOWN } from '../text.ts';

const MOST_FOLDERS = 6;

/** What a shell knows at one point of a script. */
export class Scope {
  constructor(
    /** Each folder that it may be in, since a `cd` can fail or be skipped. */
    public folders: string[],
    public variables = new Map<string, string>(),
    /** Each function, with the variables that it sets. */
    public functions: ReadonlyMap<string, string[]> = new Map(),
  ) {}

  define(name: string, sets: Iterable<string>): void {
    this.functions = new Map([...this.functions, [name, [...sets]]]);
  }

  copy(): Scope {
    return new Scope(this.folders, new Map(this.variables), this.functions);
  }

  mayBeIn(folders: string[]): void {
    const all = [...new Set([...this.folders, ...folders])];
    this.folders = all.length > MOST_FOLDERS || all.some(isUnknown) ? [`/${UNKNOWN}`] : all;
  }

  /** Keeps only what holds whichever of two ways the script went. */
  merge(other: Scope): void {
    this.mayBeIn(other.folders);
    if (other.functions !== this.functions) this.functions = new Map([...this.functions, ...other.functions]);
    for (const name of new Set([...this.variables.keys(), ...other.variables.keys()])) {
      if (this.variables.get(name) !== other.variables.get(name)) this.variables.set(name, UNKNOWN);
    }
  }

  equals(other: Scope): boolean {
    const sameValues = [...this.variables].every(([name, value]) => other.variables.get(name) === value);
    return sameValues && this.folders.join() === other.folders.join();
  }
}
