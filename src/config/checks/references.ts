import { REQUESTER } from '../agent-names.ts';
import type { Path, Report } from '../errors.ts';
import type { Config } from '../schema/index.ts';
import { suggestion } from '../suggest.ts';

const SECTIONS = {
  person: ['people'],
  'person or group': ['people', 'groups'],
  approver: ['people', 'groups'],
  channel: ['channels'],
  agent: ['agents'],
  credential: ['credentials'],
} as const;

/** Reports each of the names, written at `path`, that the config does not define. */
export function checkNames(
  config: Config,
  report: Report,
  path: Path,
  kind: keyof typeof SECTIONS,
  names: string | readonly string[] | undefined,
): void {
  const list = [names ?? []].flat();
  for (const [index, name] of list.entries()) {
    if (kind === 'approver' && name === REQUESTER) continue;
    if (SECTIONS[kind].some((section) => Object.hasOwn(config[section], name))) continue;
    const known = SECTIONS[kind].flatMap((section) => Object.keys(config[section]));
    if (kind === 'approver') known.push(REQUESTER);
    const what = kind === 'approver' ? 'person or group' : kind;
    const help = /[,\s]/.test(name) ? '; write a list as [a, b]' : suggestion(name, known);
    const where = `; add it under ${SECTIONS[kind][0]}:`;
    report(list.length > 1 ? [...path, index] : path, `no ${what} is called "${name}"${help || where}`);
  }
}

/** People type these names in chat, where letter case does not tell two apart. */
export function checkDistinct(report: Report, sections: Record<string, object>): void {
  const seen = new Map<string, string>();
  for (const [section, entries] of Object.entries(sections)) {
    for (const name of Object.keys(entries)) {
      const typed = name.normalize().toLowerCase();
      const other = seen.get(typed);
      if (other) report([section, name], `cannot be told from ${other}; rename one`);
      else seen.set(typed, `${section}.${name}`);
    }
  }
}

/** Reports what `compile` throws, as it does for a bad schema or condition. True if it throws nothing. */
export function checkCompiles(report: Report, path: Path, compile: () => unknown): boolean {
  try {
    compile();
    return true;
  } catch (error) {
    report(path, (error as Error).message);
    return false;
  }
}
