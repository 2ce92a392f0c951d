import { isObject } from '../../client/link.ts';
import type { Host, Input } from './hosts.ts';
import { linksIn } from './links.ts';

// An import of a built-in module evaluates each of its lazy exports, which costs milliseconds.
const fs = process.getBuiltinModule('node:fs');
const path = process.getBuiltinModule('node:path');

const PATH_ARGUMENTS = ['file_path', 'dir_path', 'path'];
/** Hosts differ on what `~`, `..` and a leading space lead to, so a path with one stays as written. */
const AMBIGUOUS = /^[~\s]|(^|[\\/])\.\.([\\/]|$)/;

export interface HostCall {
  tool: string;
  args: Input;
  /** The host's own input, and the input that stands for other arguments. */
  input: Input;
  inputOf(args: Input): Input;
}

/** A host's tool call under the names that one policy can use for every host. */
export function callOf(host: Host, event: Input, folder: string): HostCall {
  const { tool_name: name, tool_input: input, cwd } = event;
  if (typeof name !== 'string' || name === '' || !isObject(input))
    throw new Error('The hook’s input has no tool_name or no tool_input object.');
  const common = Object.hasOwn(host.tools, name) ? host.tools[name] : undefined;
  if (!common) return { tool: otherName(host, name, event), args: input, input, inputOf: (args) => args };

  if (typeof cwd !== 'string' || !path.isAbsolute(cwd))
    throw new Error('The hook’s input has no absolute cwd.');
  if ('cwd' in input) throw new Error('The tool’s input has a cwd of its own, which the card would hide.');
  if ('links' in input)
    throw new Error('The tool’s input has links of its own, which only the hook may report.');
  // A policy takes `cwd` for its boundary. The event's is the model's to choose, so it is only where the tool works.
  const here = realPath(cwd);
  const isResolved = (key: string) =>
    key in input && (key === 'dir_path' || !AMBIGUOUS.test(String(input[key])));
  const hasMoved = here !== folder && !PATH_ARGUMENTS.some(isResolved);
  const added: Input = { cwd: folder, ...(hasMoved && { dir_path: here }) };
  const args = { ...input, ...added };
  for (const key of PATH_ARGUMENTS) {
    const written = input[key];
    if (typeof written === 'string' && !AMBIGUOUS.test(written))
      args[key] = realPath(path.resolve(cwd, written));
  }
  const unresolved = [
    input.command,
    ...PATH_ARGUMENTS.map((key) => input[key]).filter((one) => AMBIGUOUS.test(String(one))),
  ];
  const start = typeof args.dir_path === 'string' && !AMBIGUOUS.test(args.dir_path) ? args.dir_path : here;
  const text = unresolved.filter((one) => typeof one === 'string').join(' ');
  const links = text && linksIn(text, start);
  if (links) args.links = links;
  return {
    tool: typeof common === 'string' ? common : common(input),
    args,
    input,
    inputOf(approved) {
      const changed = Object.keys(added).find((key) => approved[key] !== added[key]);
      if (changed)
        throw new Error(
          `An approver changed ${changed} to ${JSON.stringify(approved[changed])}, which a hook cannot do.`,
        );
      return Object.fromEntries(
        Object.entries(approved).filter(([key]) => key !== 'links' && !Object.hasOwn(added, key)),
      );
    },
  };
}

function otherName(host: Host, name: string, { mcp_context: mcp }: Input): string {
  // Gemini joins the two names with `_`, which either may hold.
  if (isObject(mcp)) return `mcp.${mcp.server_name}.${mcp.tool_name}`;
  if (name.startsWith('mcp__')) return name.replace('__', '.').replace('__', '.');
  // Codex puts their namespace in front of some of its tools for subagents.
  const bare = name.replace(/^multi_agent_v\d+/, '');
  return host.inert.includes(bare) ? `session.${bare}` : `host.${name}`;
}

/** Follows links as far as the path exists, so that policy and approver see the file that is really touched. */
export function realPath(file: string): string {
  const parent = path.dirname(file);
  if (fs.existsSync(file)) return fs.realpathSync.native(file);
  if (parent === file) return file;
  const isBrokenLink = fs.existsSync(parent) && fs.lstatSync(file, { throwIfNoEntry: false });
  if (isBrokenLink) throw new Error(`${file} is a link to nothing, so what it would touch cannot be shown.`);
  return path.join(realPath(parent), path.basename(file));
}
