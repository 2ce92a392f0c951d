import { parse } from '@marcbachmann/cel-js';
import { listedArguments } from '../../policy/arguments.ts';
import { fieldsRead } from '../../policy/cel-tree.ts';
import { matchesAny } from '../../policy/patterns.ts';
import type { ProvidedTool } from '../catalog.ts';
import { idOfRule } from '../rulebook.ts';
import type { Config } from '../schema/index.ts';
import { suggestion } from '../suggest.ts';
import { firstStep } from './tools.ts';

/** A place in the config that names arguments of some tools. */
interface Use {
  place: string;
  tools: string[];
  names: string[];
}

/** The arguments that the config names and this server's tools do not have. Only the running server can tell. */
export function missingArguments(config: Config, server: string, served: ProvidedTool[]): string[] {
  return usesIn(config).flatMap(({ place, tools, names }) => {
    if (!tools.every((pattern) => pattern.startsWith(`${server}.`))) return [];
    const reached = served.filter(({ name }) => matchesAny(tools, name));
    const listed = reached.map(({ name, schema }) =>
      listedArguments(config.tools[name]?.schema ?? schema, name),
    );
    if (listed.length === 0 || listed.some(({ closed, patterns }) => !closed || patterns.length > 0))
      return [];
    const known = [...new Set(listed.flatMap((one) => [...one.names]))];
    const subject = reached.length === 1 ? `${reached[0]?.name} has no` : 'none of its tools has an';
    return [...new Set(names)]
      .filter((name) => !known.includes(name))
      .map((name) => `In ${place}, ${subject} argument "${name}"${suggestion(name, known)}`);
  });
}

function usesIn({ rules, tools, tests = [] }: Config): Use[] {
  const pointed = (...pointers: (string | undefined)[]) =>
    pointers.flatMap((pointer) => (pointer?.startsWith('/') ? firstStep(pointer) : []));
  return [
    ...rules.map((rule, index) => ({
      place: `rule ${idOfRule(rule, index)}`,
      tools: rule.tools,
      names: [...(rule.when ? fieldsRead(parse(rule.when).ast, 'args') : []), ...pointed(rule.limit?.sum)],
    })),
    ...Object.entries(tools).map(([name, { resource, show }]) => ({
      place: `tools.${name}`,
      tools: [name],
      names: [
        ...pointed(resource),
        ...(show === 'all' ? [] : show.filter((field) => field !== 'summary' && field !== 'plan')),
      ],
    })),
    ...tests.map(({ tool, args }, index) => ({
      place: `tests[${index}]`,
      tools: [tool],
      names: Object.keys(args),
    })),
  ];
}
