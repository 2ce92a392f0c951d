import { PLACEHOLDER_USER } from '../starter.ts';

export const STARTER_POLICY = `# A starter policy for signoff hook. Use it as signoff.yaml, or merge its agent, tools, rules and tests into yours.
#
# Looking at the project is allowed. Editing it, running its code, installing, fetching and reaching outside it
# each ask, with a button that allows that kind of work for the session. Sending, publishing, destroying work,
# taking more rights and touching a secret ask every time.

people:
  me: { slack: ${PLACEHOLDER_USER} }
admins: [me]

agents:
  coder:
    key: \${CODER_KEY} # the hook reads the same value from SIGNOFF_KEY
    owner: me
    approvers: [me]
    allowed_tools: [shell.*, file.*, session.*, host.*, mcp.*]

# A timeout also covers the coding agent's own prompt, which may stand open overnight.
# If the agent has a channel, add "show: all" to each tool whose arguments that channel may see.
tools:
  shell.run:
    effect: Runs a shell command
    resource: /command
    timeout: 1d
    schema: { type: object, required: [command], properties: { command: { type: string } }, additionalProperties: true }
  file.read: { action: read, effect: Shows a file to the model, resource: /file_path, timeout: 1d, schema: { type: object } }
  file.list: { action: read, effect: Lists the names of files, timeout: 1d, schema: { type: object } }
  file.search: { action: read, effect: Shows matching lines of files to the model, timeout: 1d, schema: { type: object } }
  file.write: { effect: Creates or replaces a file, resource: /file_path, timeout: 1d, schema: { type: object } }
  file.edit: { effect: Replaces text in a file, resource: /file_path, timeout: 1d, schema: { type: object } }
  file.patch: { effect: Applies a patch to files, timeout: 1d, schema: { type: object } }
  session.*: { action: read, timeout: 1d, schema: { type: object } } # plans, to-do lists, questions, subagents
  host.*: { timeout: 1d, schema: { type: object } } # the coding agent's other tools
  mcp.*: { timeout: 1d, schema: { type: object } } # mcp.SERVER.TOOL

# Signoff knows what common programs do. Tell it about your own:
# programs:
#   shipit: publishes
#   shipit status: prints

# The first rule that matches decides. With no match, a person is asked, and the card says why.
rules:
  - name: planning
    tools: [session.*]
    decision: allow

  # Codex can type into a command that is still running, and what it types passes no hook.
  - name: open-shell
    tools: [shell.run]
    when: needs.opens_input && task.host == "Codex"
    decision: deny
    reason: it leaves a shell or an interpreter open for input. Send each command by itself, or give the program a script to run

  - name: only-looks
    tools: [shell.run, file.*]
    when: needs.nothing
    decision: allow

# These run whenever the file is loaded, so an edit that breaks one is refused.
tests:
  - { agent: coder, folder: /shop, tool: shell.run, args: { command: git status && git diff | head }, expect: allow }
  - { agent: coder, folder: /shop, tool: shell.run, args: { command: npm test && git push }, expect: ask }
  - { agent: coder, folder: /shop, tool: shell.run, args: { command: rm -r src }, expect: ask }
  - { agent: coder, folder: /shop, tool: file.read, args: { file_path: src/tokenizer.js }, expect: allow }
  - { agent: coder, folder: /shop, tool: file.read, args: { file_path: .env }, expect: ask }
  - { agent: coder, folder: /shop, tool: file.read, args: { file_path: ../payroll/march.csv }, expect: ask }
  - { agent: coder, host: Codex, tool: shell.run, args: { command: bash }, expect: deny, rule: open-shell }
`;
