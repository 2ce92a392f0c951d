# A starter policy for signoff hook. Use it as signoff.yaml, or merge its agent, tools and rules into yours.
# Looking at the project is allowed. Secrets, changes and everything else need a person.

people:
  me: { slack: U00000000 }
admins: [me]

agents:
  coder:
    key: ${CODER_KEY} # the hook reads the same value from SIGNOFF_KEY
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
    schema:
      {
        type: object,
        required: [command],
        properties: { command: { type: string } },
        additionalProperties: true,
      }
  file.read:
    {
      action: read,
      effect: Shows a file to the model,
      resource: /file_path,
      timeout: 1d,
      schema: { type: object },
    }
  file.list: { action: read, effect: Lists the names of files, timeout: 1d, schema: { type: object } }
  file.search:
    {
      action: read,
      effect: Shows matching lines of files to the model,
      timeout: 1d,
      schema: { type: object },
    }
  file.write:
    { effect: Creates or replaces a file, resource: /file_path, timeout: 1d, schema: { type: object } }
  file.edit: { effect: Replaces text in a file, resource: /file_path, timeout: 1d, schema: { type: object } }
  file.patch: { effect: Applies a patch to files, timeout: 1d, schema: { type: object } }
  session.*: { action: read, timeout: 1d, schema: { type: object } } # plans, to-do lists, questions, subagents
  host.*: { timeout: 1d, schema: { type: object } } # the coding agent's other tools
  mcp.*: { timeout: 1d, schema: { type: object } } # mcp.SERVER.TOOL

rules:
  - tools: [session.*]
    decision: allow

  - tools: [shell.run, file.read, file.list, file.search]
    when: >-
      ["command", "cwd", "file_path", "dir_path", "path", "glob", "include", "include_pattern"].exists(name,
        name in args && args[name].matches(
          r"(?i)\.env|secret|credential|passw|token|id_(rsa|dsa|ecdsa|ed25519)|service.?account|kubeconfig|/\.(ssh|aws|gnupg|kube|docker|config)\b|\.(pem|key|p8|p12|pfx|jks|keystore|kdbx|tfvars|tfstate)\b"))
    decision: ask
    reason: it may touch a secret

  - tools: [shell.run, file.read, file.list, file.search]
    when: >-
      ["file_path", "dir_path", "path"].exists(name, name in args && (
        !(args[name] + "/").startsWith(args.cwd + "/") ||
        args[name].substring(size(args.cwd)).matches(r"/\.")))
    decision: ask
    reason: it reaches a hidden file, or outside the working folder

  - tools: [file.list]
    when: >-
      has(args.pattern) && args.pattern.matches(r"(^|[{,])\s*[/~]|\.\./")
    decision: ask
    reason: its pattern may reach outside the working folder

  - tools: [file.list]
    decision: allow

  - tools: [file.read]
    when: has(args.file_path)
    decision: allow

  # A search through every kind of file would show lines of .env, so only one kept to source files passes.
  - tools: [file.search]
    when: >-
      ["glob", "include", "include_pattern"].all(name, !(name in args) ||
        args[name].matches(r"^[\w/*-]*\.\{?((c|cc|cpp|cs|css|go|h|html|java|js|jsx|kt|md|mjs|php|py|rb|rs|rust|swift|ts|tsx)(,|\}?$))+$")) &&
      ["glob", "include", "include_pattern", "path", "type"].exists(name, name in args &&
        args[name] != args.cwd && args[name].matches(r"(^|[.{,])(c|cc|cpp|cs|css|go|h|html|java|js|jsx|kt|md|mjs|php|py|rb|rs|rust|swift|ts|tsx)\}?$"))
    decision: allow

  # Each pattern covers the whole command, and has no room for ; & | > $ * a backquote or a second line.
  - tools: [shell.run]
    when: >-
      !has(args.dangerouslyDisableSandbox) && (
        args.command.matches(r"^(pwd|ls( -[1ahlRt]+)*( \.| \w[\w.-]*(/\w[\w.-]*)*/?)*)$") ||
        args.command.matches(r"^(cat|wc( -l)?|(head|tail)( -n \d+| -\d+)?|sed -n '\d+,\d+p')( \w[\w.-]*(/\w[\w.-]*)*)+$") ||
        args.command.matches(r"^git (status( -s| -sb| --short| --porcelain)?|branch( --show-current)?|diff --(stat|name-only)|log( --oneline| --stat| -n \d+| -\d+)*)$"))
    decision: allow

  - tools: [shell.run]
    decision: ask
    reason: the command is not one that only looks

  - tools: [file.search]
    decision: ask
    reason: the search is not kept to source files

  - tools: [file.write, file.edit, file.patch]
    decision: ask
    reason: it changes files
