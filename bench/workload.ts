// The config that both servers load, and the people and channels that it names.

export const APPROVER = 'U01APPROVER';
export const ALLOWED_TOOL = 'invoices.annotate';
export const ASKING_TOOL = 'refunds.create';

export const AGENTS = Array.from({ length: 32 }, (_, index) => ({
  name: `agent-${index}`,
  key: `sample-key-for-the-benchmark-only-${index}-0123456789`,
  channel: `C0BENCH${String(index).padStart(4, '0')}`,
}));
export type AgentSpec = (typeof AGENTS)[number];

/** About 250 bytes, different for each call. */
export const argumentsFor = (serial: number) => ({
  invoice: `INV-${String(serial).padStart(8, '0')}`,
  customer: 'Sample Customer Ltd',
  amount: 120.5,
  currency: 'EUR',
  reason:
    'Charged twice for the same order after a timeout at checkout. The customer asked for the second charge to be returned to the original card.',
});

const text = { type: 'string', maxLength: 500 };
export const schema = {
  type: 'object',
  properties: {
    invoice: text,
    customer: text,
    amount: { type: 'number', minimum: 0 },
    currency: text,
    reason: text,
  },
  required: ['invoice', 'amount'],
  additionalProperties: false,
};

const keyVariable = (agent: AgentSpec) => `${agent.name.toUpperCase().replace('-', '_')}_KEY`;
const eachAgent = (value: (agent: AgentSpec) => unknown) =>
  Object.fromEntries(AGENTS.map((agent) => [agent.name, value(agent)]));

export const AGENT_KEYS = Object.fromEntries(AGENTS.map((agent) => [keyVariable(agent), agent.key]));

export const CONFIG = {
  people: { approver: { slack: APPROVER } },
  admins: ['approver'],
  channels: eachAgent(({ channel }) => ({ slack: channel })),
  agents: eachAgent((agent) => ({
    key: `\${${keyVariable(agent)}}`,
    owner: 'approver',
    channel: agent.name,
    approvers: ['approver'],
    allowed_tools: [ALLOWED_TOOL, ASKING_TOOL],
  })),
  tools: {
    [ALLOWED_TOOL]: { schema, effect: 'Adds a note to the invoice', show: 'all' },
    [ASKING_TOOL]: { schema, effect: "Returns money to the customer's card", show: 'all' },
  },
  rules: [{ tools: [ALLOWED_TOOL], decision: 'allow' }],
};

/** The config with more tools and rules, and with these settings on every agent, which may call any tool. */
export const configWith = ({ agent = {}, tools = {}, rules = [], ...rest }) => ({
  ...CONFIG,
  agents: eachAgent(({ name }) => ({ ...CONFIG.agents[name], allowed_tools: ['*'], ...agent })),
  tools: { ...CONFIG.tools, ...tools },
  rules: [...CONFIG.rules, ...rules],
  ...rest,
});

/** Nothing here sends heartbeats. */
export const LONG_LEASES = configWith({ agent: { lease: '1h' } });
