import { Rulebook } from '../config/rulebook.ts';
import { matchesAny } from '../policy/patterns.ts';
import { isObject } from '../policy/subschemas.ts';
import { withRequester } from '../rules/requester.ts';
import type { Policy } from './policy.ts';
import type { SampleCall, Setup } from './screen.ts';

const TEXTS: Record<string, string> = {
  email: 'someone@example.com',
  uri: 'https://example.com/sample',
  uuid: '00000000-0000-4000-8000-000000000000',
  date: '2030-01-15',
  'date-time': '2030-01-15T09:00:00Z',
};

/** A value to start from. It follows a schema's plain keywords, and a person mends the rest in the form. */
function sampleOf(schema: unknown): unknown {
  if (!isObject(schema)) return 'sample';
  const listed = [schema.const, ...[schema.examples, schema.default, schema.enum].flat()];
  const given = Array.isArray(schema.default) ? schema.default : listed.find((value) => value !== undefined);
  if (given !== undefined) return given;
  const { properties = {}, required, minimum = 0, maximum = Number.POSITIVE_INFINITY } = schema;
  switch ([schema.type ?? (schema.properties && 'object')].flat()[0]) {
    case 'object': {
      const wanted = Object.entries(properties as object).filter(
        ([name]) => !Array.isArray(required) || required.includes(name),
      );
      return Object.fromEntries(wanted.map(([name, inner]) => [name, sampleOf(inner)]));
    }
    case 'array':
      return [sampleOf(schema.items)];
    case 'number':
    case 'integer':
      return Math.min(Math.max(120, Number(minimum)), Number(maximum));
    case 'boolean':
      return false;
    default:
      return TEXTS[String(schema.format)] ?? 'sample';
  }
}

/** A call for each tool of each agent, writes first, with the person and the place that would see its card. */
export function sampleCalls({ config, cast }: Policy): Setup['calls'] {
  const rulebook = new Rulebook(config);
  const { tools, directory } = rulebook;
  const catalog = tools.all().sort((a, b) => Number(a.action !== 'write') - Number(b.action !== 'write'));
  return Object.entries(config.agents).flatMap(([agent, settings]) => {
    const approver = cast.people.find(({ role }) => role === 'approver')?.name ?? settings.owner;
    const cue = {
      as: directory.peopleIn(withRequester(rulebook, agent, undefined, settings.approvers))[0] ?? approver,
      place: settings.channel && settings.deliver !== 'direct' ? `#${settings.channel}` : 'direct',
      hint: `${agent} made a call. If the rules ask a person, its card is here; the agent’s log says what they decided.`,
    };
    const callOf = (tool: string): Setup['calls'] => {
      const schema = tools.find(tool)?.argsSchema;
      if (!schema || !matchesAny(settings.allowed_tools, tool)) return [];
      const args = sampleOf({ type: 'object', ...(schema as object) }) as SampleCall['args'];
      return [{ agent, tool, args, cue }];
    };
    const names = [
      ...catalog.map(({ name }) => name),
      ...settings.allowed_tools.filter((name) => !name.includes('*')),
    ];
    return [...new Set(names)].flatMap((name) => callOf(name.replaceAll('*', 'sample')));
  });
}

/** A shell command that submits the call under a new id each time, and waits for the answer. */
export function curlOf(url: string, key: string, { tool, args }: SampleCall): string {
  const rest = JSON.stringify({ tool, args }).slice(1).replaceAll("'", `'\\''`);
  const headers = `-H 'Authorization: Bearer ${key}' -H 'Content-Type: application/json'`;
  return `curl '${url}/v1/calls?wait=60' ${headers} -d '{"call_id":"try-'$(date +%s)'",${rest}'`;
}
