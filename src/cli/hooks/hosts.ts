import { isObject } from '../../client/link.ts';
import type { Outcome } from '../../wire/calls.ts';

// An import of a built-in module evaluates each of its lazy exports, which costs milliseconds.
const fs = process.getBuiltinModule('node:fs');
const path = process.getBuiltinModule('node:path');

const PATH_ARGUMENTS = ['file_path', 'dir_path', 'path'];

export type Input = Record<string, unknown>;

/** One coding agent's hook protocol. */
export interface Host {
  title: string;
  before: string;
  /** The events that follow a tool, and how each says that it went. */
  after: Record<string, (event: Input) => { outcome: Outcome; error?: unknown }>;
  /** The events after which no result of an earlier tool will come. */
  ends: string[];
  /** Its tools that have a common name. A function chooses by the input. */
  tools: Record<string, string | ((input: Input) => string)>;
  /** Its tools that touch nothing outside the conversation. */
  inert: string[];
  canEdit(input: Input, edited: Input): boolean;
  /** Undefined prints nothing, which leaves the host's own permission checks to run. */
  allow(how: { approvers: string[]; edited: Input | undefined }): Input | undefined;
  deny(reason: string): Input;
  /** The variable in which it names the folder where the session began. */
  folderVariable?: string;
  settingsFile: string;
  /** What a hook's entry in the settings needs besides its command. */
  entry(timeoutSeconds: number, blocks: boolean): Input;
}

const preToolUse = (fields: Input) => ({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...fields } });
const denyToolUse = (reason: string) =>
  preToolUse({ permissionDecision: 'deny', permissionDecisionReason: reason });
const succeeded = () => ({ outcome: 'succeeded' as const });

const claudeCode: Host = {
  title: 'Claude Code',
  before: 'PreToolUse',
  after: {
    PostToolUse: succeeded,
    PostToolUseFailure: ({ error, is_interrupt }) => ({
      outcome: is_interrupt ? 'unknown' : 'failed',
      error,
    }),
  },
  ends: ['Stop', 'SubagentStop', 'UserPromptSubmit', 'SessionEnd'],
  tools: {
    Bash: 'shell.run',
    Read: 'file.read',
    Glob: 'file.list',
    Grep: ({ output_mode }) => (output_mode === 'content' ? 'file.search' : 'file.list'),
    Write: 'file.write',
    Edit: 'file.edit',
    MultiEdit: 'file.edit',
  },
  inert: [
    ...['Agent', 'Task', 'TaskCreate', 'TaskGet', 'TaskList', 'TaskOutput', 'TaskUpdate', 'TodoWrite'],
    ...['AskUserQuestion', 'EnterPlanMode', 'ExitPlanMode', 'ToolSearch'],
  ],
  canEdit: () => true,
  allow({ approvers, edited }) {
    if (approvers.length === 0 && !edited) return undefined;
    return preToolUse({
      permissionDecision: 'allow',
      permissionDecisionReason: `${approvers.join(' and ') || 'An approver'} approved it in Signoff.`,
      updatedInput: edited,
      additionalContext: edited && `An approver changed this call’s input to ${JSON.stringify(edited)}`,
    });
  },
  deny: denyToolUse,
  folderVariable: 'CLAUDE_PROJECT_DIR',
  settingsFile: '~/.claude/settings.json',
  entry: (timeout, blocks) => ({ timeout, onFailure: blocks ? 'block' : undefined }),
};

const codex: Host = {
  title: 'Codex',
  before: 'PreToolUse',
  after: { PostToolUse: succeeded },
  ends: ['Stop', 'UserPromptSubmit'],
  tools: { Bash: 'shell.run', apply_patch: 'file.patch' },
  inert: ['update_plan'],
  // A version that does not know `updatedInput` would run the input that was not approved.
  canEdit: () => false,
  // Codex takes a bare `allow` for a fault in the hook.
  allow: () => undefined,
  deny: denyToolUse,
  settingsFile: '~/.codex/hooks.json',
  entry: (timeout) => ({ timeout }),
};

const gemini: Host = {
  title: 'Gemini CLI',
  before: 'BeforeTool',
  after: {
    AfterTool({ tool_response }) {
      const { error } = (tool_response ?? {}) as { error?: { message?: unknown } };
      return error ? { outcome: 'failed', error: error.message ?? error } : succeeded();
    },
  },
  ends: ['AfterAgent', 'BeforeAgent', 'SessionEnd'],
  tools: {
    run_shell_command: 'shell.run',
    read_file: 'file.read',
    glob: 'file.list',
    list_directory: 'file.list',
    grep_search: 'file.search',
    search_file_content: 'file.search',
    write_file: 'file.write',
    replace: 'file.edit',
  },
  inert: ['write_todos', 'ask_user', 'enter_plan_mode', 'exit_plan_mode'],
  // Edited input is merged over the model's, so an argument that was removed would come back.
  canEdit: (input, edited) => Object.keys(input).every((name) => Object.hasOwn(edited, name)),
  allow: ({ edited }) => edited && { decision: 'allow', hookSpecificOutput: { tool_input: edited } },
  deny: (reason) => ({ decision: 'deny', reason }),
  folderVariable: 'GEMINI_PROJECT_DIR',
  settingsFile: '~/.gemini/settings.json',
  entry: (timeout) => ({ name: 'signoff', timeout: timeout * 1_000 }),
};

export const HOSTS = new Map(Object.entries({ 'claude-code': claudeCode, codex, gemini }));

export interface HostCall {
  tool: string;
  args: Input;
  /** The host's own input, and the input that stands for other arguments. */
  input: Input;
  inputOf(args: Input): Input;
}

/** A host's tool call under the names that one policy can use for every host. */
export function callOf(host: Host, { tool_name: name, tool_input: input, cwd }: Input): HostCall {
  if (typeof name !== 'string' || name === '' || !isObject(input))
    throw new Error('The hook’s input has no tool_name or no tool_input object.');
  const common = Object.hasOwn(host.tools, name) ? host.tools[name] : undefined;
  if (!common) return { tool: otherName(host, name), args: input, input, inputOf: (args) => args };

  if (typeof cwd !== 'string' || !path.isAbsolute(cwd))
    throw new Error('The hook’s input has no absolute cwd.');
  if ('cwd' in input) throw new Error('The tool’s input has a cwd of its own, which the card would hide.');
  const args: Input = { ...input, cwd: realPath(cwd) };
  for (const key of PATH_ARGUMENTS) {
    const written = input[key];
    // Hosts differ on what `~`, `..` and a leading space lead to, so those stay as written, for a person to judge.
    if (typeof written === 'string' && !/^[~\s]|(^|[\\/])\.\.([\\/]|$)/.test(written))
      args[key] = realPath(path.resolve(cwd, written));
  }
  return {
    tool: typeof common === 'string' ? common : common(input),
    args,
    input,
    inputOf({ cwd: approved, ...edited }) {
      if (approved !== args.cwd)
        throw new Error(`An approver changed cwd to ${JSON.stringify(approved)}, which a hook cannot do.`);
      return edited;
    },
  };
}

function otherName(host: Host, name: string): string {
  if (name.startsWith('mcp__')) return name.replace('__', '.').replace('__', '.');
  return `${host.inert.includes(name) ? 'session' : 'host'}.${name}`;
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
