import type { Outcome } from '../../wire/calls.ts';
import { claudeServers, codexServers } from './gateway.ts';

export type Input = Record<string, unknown>;

interface Ending {
  outcome: Outcome;
  error?: unknown;
}

interface Permit {
  /** Which person is behind it, in a sentence. Undefined if a rule alone allowed it. */
  approval: string | undefined;
  edited: Input | undefined;
  /** What the model should be told besides the tool's result. */
  context: string | undefined;
}

/** One coding agent's hook protocol. */
export interface Host {
  title: string;
  before: string;
  /** The events that follow a tool, and how each says that it went. */
  after: Record<string, (event: Input) => Ending>;
  /** The events after which no result of an earlier tool will come. */
  ends: string[];
  /** Its tools that have a common name. A function chooses by the input. */
  tools: Record<string, string | ((input: Input) => string)>;
  /** Its tools that touch nothing outside the conversation. */
  inert: string[];
  canEdit(input: Input, edited: Input): boolean;
  /** Undefined prints nothing, which leaves the host's own permission checks to run. */
  allow(permit: Permit): Input | undefined;
  /** For a host that takes a permit's context only once the tool has run. */
  tellAfter?(context: string, event: Input): Input;
  deny(reason: string): Input;
  /** Its tool for asking a person, and how it is told that they have answered in chat. */
  questionTool: string;
  answer(answered: Input, context: string | undefined): Input;
  /** Each definition that the MCP server of this event may have. None, if it cannot be told. */
  serversOf(event: Input, folder: string): unknown[];
  /** The variable in which it names the folder where the session began. */
  folderVariable?: string;
  /** What the hook's entry for an event needs in the settings, besides its command. */
  entry(event: string, timeoutSeconds: number): Input;
}

/** A host shows a fixed text while a hook runs, and nothing that the hook prints until it has ended. */
const STATUS = 'Signoff: if this lasts, a card is waiting in chat';

const preToolUse = (fields: Input) => ({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...fields } });
const denyToolUse = (reason: string) =>
  preToolUse({ permissionDecision: 'deny', permissionDecisionReason: reason });
/** For a host that takes no answers from a hook. Its own prompt is stopped, and the reason has them. */
const answeredInChat = (context = '') =>
  `Signoff: This was asked in chat instead. Do not ask it again.\n${context}`;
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
    ...['CronList', 'ListAgents', 'ReportFindings', 'ScheduleWakeup', 'TaskStop'],
  ],
  canEdit: () => true,
  allow({ approval, edited, context }) {
    if (!approval) return context ? preToolUse({ additionalContext: context }) : undefined;
    return preToolUse({
      permissionDecision: 'allow',
      permissionDecisionReason: approval,
      updatedInput: edited,
      additionalContext: context,
    });
  },
  deny: denyToolUse,
  questionTool: 'AskUserQuestion',
  answer: (updatedInput, additionalContext) =>
    preToolUse({ permissionDecision: 'allow', updatedInput, additionalContext }),
  serversOf: claudeServers,
  folderVariable: 'CLAUDE_PROJECT_DIR',
  entry: (event, timeout) =>
    event === 'PreToolUse' ? { timeout, onFailure: 'block', statusMessage: STATUS } : { timeout },
};

const codex: Host = {
  title: 'Codex',
  before: 'PreToolUse',
  after: { PostToolUse: succeeded },
  ends: ['Stop', 'UserPromptSubmit', 'SessionEnd'],
  tools: { Bash: 'shell.run', apply_patch: 'file.patch', view_image: 'file.read' },
  inert: [
    ...['update_plan', 'request_user_input', 'create_goal', 'get_goal', 'update_goal'],
    ...['spawn_agent', 'send_input', 'wait_agent', 'resume_agent', 'close_agent', 'list_agent_models'],
  ],
  // A version that does not know `updatedInput` would run the input that was not approved.
  canEdit: () => false,
  // Codex takes a bare `allow` for a fault in the hook.
  allow: ({ context }) => (context ? preToolUse({ additionalContext: context }) : undefined),
  deny: denyToolUse,
  questionTool: 'request_user_input',
  answer: (_, context) => denyToolUse(answeredInChat(context)),
  serversOf: codexServers,
  entry(event, timeout) {
    if (event === 'PreToolUse') return { timeout, statusMessage: STATUS };
    // It warns at each start about a longer time for the session's end.
    return { timeout: event === 'SessionEnd' ? 3 : timeout };
  },
};

function geminiError({ tool_response }: Input): unknown {
  const { error } = (tool_response ?? {}) as { error?: { message?: unknown } };
  return error?.message ?? error;
}

/** A command that failed or was stopped has no `error`. Only the text for the model says so, in its first or last lines. */
function geminiEnding(event: Input): Ending {
  const error = geminiError(event);
  if (error) return { outcome: 'failed', error };
  const { llmContent } = (event.tool_response ?? {}) as Input;
  if (event.tool_name !== 'run_shell_command' || typeof llmContent !== 'string') return succeeded();
  const lines = llmContent.split('\n').filter((line) => !/^<\/?untrusted_context>$|^$/.test(line));
  if (/^Command was (automatically )?cancelled/.test(lines[0] ?? ''))
    return { outcome: 'unknown', error: 'The command was stopped.' };
  const last = lines.findLast((line) => !/^(Background PIDs|Process Group PGID): /.test(line)) ?? '';
  return /^(Exit Code: -?[1-9]\d*|Signal: \w+)$/.test(last)
    ? { outcome: 'failed', error: last }
    : succeeded();
}

const gemini: Host = {
  title: 'Gemini CLI',
  before: 'BeforeTool',
  after: { AfterTool: geminiEnding },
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
  inert: [
    ...['write_todos', 'ask_user', 'enter_plan_mode', 'exit_plan_mode', 'update_topic', 'complete_task'],
    ...['get_internal_docs', 'list_background_processes', 'read_background_output'],
    ...['tracker_create_task', 'tracker_update_task', 'tracker_get_task', 'tracker_list_tasks'],
    ...['tracker_add_dependency', 'tracker_visualize'],
  ],
  // Edited input is merged over the model's, so an argument that was removed would come back.
  canEdit: (input, edited) => Object.keys(input).every((name) => Object.hasOwn(edited, name)),
  allow: ({ edited }) => edited && { decision: 'allow', hookSpecificOutput: { tool_input: edited } },
  tellAfter(context, event) {
    const error = geminiError(event);
    // It adds no context to an error, so the error is replaced by one that has it.
    if (typeof error === 'string') return { decision: 'deny', reason: `${error}\n\n${context}` };
    return { hookSpecificOutput: { hookEventName: 'AfterTool', additionalContext: context } };
  },
  deny: (reason) => ({ decision: 'deny', reason }),
  questionTool: 'ask_user',
  answer: (_, context) => ({ decision: 'deny', reason: answeredInChat(context) }),
  serversOf: ({ mcp_context }) => [mcp_context],
  folderVariable: 'GEMINI_PROJECT_DIR',
  // The name is all that it shows while a hook runs.
  entry: (_event, timeout) => ({ name: STATUS, timeout: timeout * 1_000 }),
};

const HOSTS = new Map(Object.entries({ 'claude-code': claudeCode, codex, gemini }));

export function hostOf(name: string): Host {
  const host = HOSTS.get(name);
  if (!host) throw new Error(`Name one of ${[...HOSTS.keys()].join(', ')}. See signoff hook --help.`);
  return host;
}
