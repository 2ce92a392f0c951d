export const PLACEHOLDER_USER = 'U00000000';

export const STARTER_AGENT = 'assistant';

/** `policy` is the sections that say what `allowedTools` may do. */
export const starterConfig = (
  slackUser: string,
  allowedTools = 'invoices.*, refunds.create',
  policy = SAMPLE_POLICY,
): string => `# yaml-language-server: $schema=signoff.schema.json
# After each change, run \`signoff check\`. A running server reloads this file on SIGHUP.

people:
  # In Slack: your profile, the three dots, Copy member ID. For Teams, add teams: ENTRA-OBJECT-ID.
  me: { slack: ${slackUser} }

# May stop anything, and start it again.
admins: [me]

channels:
  # approvals: { slack: C00000000 }

agents:
  ${STARTER_AGENT}:
    key: \${ASSISTANT_KEY} # from .env; the agent sends it as a bearer token
    owner: me
    # channel: approvals # without a channel, approvers are asked by direct message
    approvers: [me]
    allowed_tools: [${allowedTools}] # any other tool is denied

${policy}`;

const SAMPLE_POLICY = `# Sample tools, to replace with your own. A call that does not fit its schema is denied.
tools:
  invoices.list:
    action: read # read, write (the default) or destructive
    schema: { type: object }
  refunds.create:
    effect: Returns money to the customer's card
    resource: /invoice # the argument that names what is touched
    show: [invoice, amount] # what a channel may see; the rest is shown to approvers privately
    schema:
      type: object
      properties:
        invoice: { type: string }
        amount: { type: number, exclusiveMinimum: 0 }
      required: [invoice, amount]

# The first rule that matches decides. With no match, the approvers are asked.
rules:
  - name: reads
    tools: [invoices.list]
    decision: allow
  - name: small-refunds
    tools: [refunds.create]
    when: args.amount <= 50
    decision: allow
    limit: { calls: 20, per: 1h }
  - name: huge-refunds
    tools: [refunds.create]
    when: args.amount > 10000
    decision: deny
    reason: too large for an agent

# These run whenever the file is loaded, so an edit that breaks one is refused.
tests:
  - { agent: assistant, tool: invoices.list, expect: allow }
  - { agent: assistant, tool: refunds.create, args: { invoice: INV-1, amount: 50 }, expect: allow }
  - { agent: assistant, tool: refunds.create, args: { invoice: INV-1, amount: 51 }, expect: ask }
  - { agent: assistant, tool: refunds.create, args: { invoice: INV-1, amount: 10001 }, expect: deny, rule: huge-refunds }
`;

/** Also the text of `.env.example`, whose keys are empty. */
export const starterEnv = (
  newKey: () => string,
): string => `# Secrets: keep this file out of version control. An empty value counts as unset.

# Each agent's key, under the name that signoff.yaml gives it. To make one: openssl rand -hex 32
ASSISTANT_KEY=${newKey()}

# The operator routes. The admin key stops and reads, the audit key only reads, and neither approves.
SIGNOFF_ADMIN_KEY=${newKey()}
SIGNOFF_AUDIT_KEY=${newKey()}
# Signs the audit chain.
SIGNOFF_LEDGER_KEY=${newKey()}

# Slack: the bot token (xoxb-), with an app-level token (xapp-) for Socket Mode or the signing secret for HTTP.
SLACK_BOT_TOKEN=
SLACK_APP_TOKEN=
SLACK_SIGNING_SECRET=

# Teams: all three or none.
TEAMS_APP_ID=
TEAMS_APP_PASSWORD=
TEAMS_TENANT_ID=
# Either of these can stand in for the password.
# TEAMS_APP_CERTIFICATE=
# TEAMS_MANAGED_IDENTITY=

# PostgreSQL 15 or later, as postgres://USER:PASSWORD@HOST/DATABASE. Without it, one process uses an embedded database.
DATABASE_URL=

# The defaults.
# SIGNOFF_CONFIG=signoff.yaml
# SIGNOFF_DATA_DIR=.signoff
# SIGNOFF_LOG_LEVEL=info
# HOST=127.0.0.1
# PORT=3000

# Host names, besides loopback, under which /mcp may be reached.
# SIGNOFF_MCP_HOSTS=signoff.example.com

# A proxy for all that goes out, and the hosts that are reached without it.
# HTTPS_PROXY=http://proxy.example.com:3128
# NO_PROXY=.internal.example.com

# Other clouds, and simulators.
# SLACK_API_URL=
# TEAMS_LOGIN_URL=
# TEAMS_OPENID_URL=
# TEAMS_SERVICE_HOSTS=
`;
