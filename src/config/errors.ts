/** Settings that cannot be used. Each problem is one line, which says where it is and how to fix it. */
export class ConfigError extends Error {
  override readonly name = 'ConfigError';

  constructor(readonly problems: string[]) {
    super(problems.join('\n'));
  }
}

/** The keys and list positions that lead to a value in the config. */
export type Path = readonly PropertyKey[];

export type Report = (path: Path, message: string) => void;
