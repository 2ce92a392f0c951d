import {
  Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isSeq,
  parseDocument,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { z } from 'zod';
import { matchesAny } from '../policy/patterns.ts';

const patterns = z.union([z.string().transform((one) => [one]), z.array(z.string())]);
const entries = z.record(z.string(), z.unknown()).catch({});

/** As little as the merge reads, since the file need not be valid yet. */
const outline = z.object({
  agents: z
    .record(z.string(), z.object({ allowed_tools: patterns.catch([]) }).catch({ allowed_tools: [] }))
    .catch({}),
  mcp_servers: entries,
  tools: entries,
  rules: z
    .array(
      z.object({
        name: z.string().optional().catch(undefined),
        tools: patterns.catch([]),
        agents: patterns.catch(['*']),
        decision: z.unknown(),
      }),
    )
    .catch([]),
  tests: z.array(z.object({ tool: z.string().catch(''), rule: z.unknown().optional() })).catch([]),
});

/**
 * A config's text with the sections of an MCP server's draft in it, and its comments kept. What it says already
 * stands, except that the new rules go before any that would allow the server's tools unseen.
 */
export function withDraft(config: string, draft: string, server: string, agent: string): string {
  const document = editable(config, agent);
  const added = parseDocument(draft);
  const [had, drafted] = [outline.parse(document.toJS()), outline.parse(added.toJS())];
  const taken = drafted.rules.find(({ name }) => had.rules.some((rule) => rule.name === name));
  if (taken)
    throw new Error(`The config has a rule ${taken.name} already. For another server, choose a --name.`);

  const tools = Object.keys(drafted.tools);
  const covering = had.rules.filter((rule) => tools.some((tool) => matchesAny(rule.tools, tool)));
  const allowing = covering.find(({ decision }) => decision === 'allow');
  const place = allowing ? had.rules.indexOf(allowing) : had.rules.length;
  const earlier = had.rules.slice(0, place).filter((rule) => matchesAny(rule.agents, agent));

  function insert(section: string, isWanted: (index: number) => boolean, at = Number.POSITIVE_INFINITY) {
    const from = added.get(section) as YAMLMap | YAMLSeq;
    const items = from.items.filter((_, index) => isWanted(index));
    if (items.length === 0) return;
    const own = document.get(section);
    const into = (isCollection(own) ? own : document.createNode(isMap(from) ? {} : [])) as YAMLSeq;
    if (!document.has(section))
      document.add({ key: Object.assign(document.createNode(section), { spaceBefore: true }), value: into });
    else document.set(section, into);
    into.flow = false;
    into.items.splice(at, 0, ...items);
  }
  // The comment above a section's first item belongs to the section, and would be left behind.
  for (const section of ['tools', 'rules']) {
    const from = added.get(section) as YAMLMap | YAMLSeq;
    Object.assign((isMap(from) ? from.items[0]?.key : from.items[0]) ?? {}, {
      commentBefore: from.commentBefore,
    });
  }
  insert('mcp_servers', () => !Object.hasOwn(had.mcp_servers, server));
  insert('tools', (index) => !matchesAny(Object.keys(had.tools), tools[index] ?? ''));
  insert('rules', () => true, place);
  insert(
    'tests',
    (index) => !earlier.some((rule) => matchesAny(rule.tools, drafted.tests[index]?.tool ?? '')),
  );
  for (const [index, { rule }] of had.tests.entries())
    if (typeof rule === 'number' && rule > place)
      document.setIn(['tests', index, 'rule'], rule + drafted.rules.length);

  const allowed = had.agents[agent]?.allowed_tools;
  if (allowed && !tools.every((tool) => matchesAny(allowed, tool))) {
    const path = ['agents', agent, 'allowed_tools'];
    if (isSeq(document.getIn(path))) document.addIn(path, `${server}.*`);
    else document.setIn(path, document.createNode([...allowed, `${server}.*`], { flow: true }));
  }
  return textOf(document);
}

/** An edit to what an anchor shares would reach other places, so such a file is spelled out, without its comments. */
function editable(config: string, agent: string): Document {
  const document = parseDocument(config, { merge: true });
  const edited = [
    ['agents'],
    ['agents', agent],
    ['agents', agent, 'allowed_tools'],
    ['mcp_servers'],
    ['tools'],
    ['rules'],
    ['tests'],
  ];
  const isShared = edited.some((path) => {
    const node = document.getIn(path, true);
    return isAlias(node) || (isNode(node) && node.anchor !== undefined);
  });
  return isShared
    ? new Document(document.toJS({ maxAliasCount: -1 }), { aliasDuplicateObjects: false })
    : document;
}

/** With `[a, b]` and `{ a: b }`, as the starter has them. The library pads both or neither. */
export function textOf(document: Document): string {
  visit(document, {
    // A section that has only a comment under it would get that beside its name, where it cannot be uncommented.
    Scalar(_, node) {
      if (node.source === '' && node.value === null && node.comment)
        Object.assign(node, { commentBefore: node.comment, comment: undefined });
    },
    Collection(_, node) {
      const write = node.toString.bind(node);
      const flowCollectionPadding = isMap(node) ? ' ' : '';
      node.toString = (context, ...rest) => write(context && { ...context, flowCollectionPadding }, ...rest);
    },
  });
  return document.toString({ lineWidth: 0 });
}
