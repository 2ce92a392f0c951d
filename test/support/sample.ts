/** The sample organisation that the end-to-end tests share. */

export const PEOPLE = {
  ana: 'member', // an admin; owns biller and approves its calls
  ben: 'member', // approves
  cy: 'member', // a colleague with no rights
  oli: 'member', // an operator, who is not in billing
  gus: 'guest',
  fay: 'foreigner',
};

/** Each is a conversation on both platforms. The config names only `billing` and `support`. */
export const CHANNELS = {
  billing: ['ana', 'ben', 'cy'],
  support: ['ana', 'ben', 'cy', 'oli'],
  random: ['ana', 'ben', 'cy', 'oli'],
};

export const slackUser = (name) => `U${name.toUpperCase()}`;
export const slackChannel = (name) => `C${name.toUpperCase()}`;
export const teamsUser = (name) =>
  `00000000-0000-4000-8000-${Buffer.from(name).toString('hex').padStart(12, '0')}`;
export const teamsChannel = (name) => `19:${name}@thread.tacv2`;
export const idsOf = (name) => ({ slack: slackUser(name), teams: teamsUser(name) });

export const keyOf = (agent) => `sample-key-of-${agent}-0123456789`;
export const ADMIN_KEY = 'sample-admin-key-0123456789';
export const AUDIT_KEY = 'sample-audit-key-0123456789';

export const REFUND = { invoice: 'INV-1001', amount: 120 };

export const sampleConfig = () => ({
  people: Object.fromEntries(['ana', 'ben', 'cy', 'oli'].map((name) => [name, idsOf(name)])),
  groups: { leads: ['ana', 'ben'] },
  admins: ['ana'],
  operators: ['oli'],
  channels: Object.fromEntries(
    ['billing', 'support'].map((name) => [name, { slack: slackChannel(name), teams: teamsChannel(name) }]),
  ),
  agents: {
    biller: {
      key: keyOf('biller'),
      owner: 'ana',
      channel: 'billing',
      approvers: ['leads'],
      allowed_tools: ['invoices.*', 'refunds.*', 'notes.*'],
    },
    helper: {
      key: keyOf('helper'),
      owner: 'ben',
      channel: 'support',
      approvers: ['ben'],
      allowed_tools: ['invoices.list', 'notes.*'],
    },
  },
  tools: {
    'invoices.list': { action: 'read', schema: { type: 'object' } },
    'invoices.delete': { action: 'destructive', show: 'all', schema: { type: 'object' } },
    'refunds.create': {
      effect: 'Returns money to the customer’s card',
      resource: '/invoice',
      show: ['invoice', 'amount'],
      schema: {
        type: 'object',
        required: ['invoice', 'amount'],
        properties: {
          invoice: { type: 'string' },
          amount: { type: 'number', minimum: 0 },
          memo: { type: 'string' },
        },
      },
    },
    'notes.write': { show: 'all', schema: { type: 'object' } },
  },
  rules: [
    { tools: ['invoices.list'], decision: 'allow' },
    { tools: ['refunds.create'], when: 'args.amount <= 50.0', decision: 'allow' },
    { tools: ['refunds.create'], when: 'args.amount > 1000.0', decision: 'ask', reason: 'large refund' },
  ],
});

/** Objects are merged, lists and other values replaced, and `undefined` removes a key. */
export function merged(base, changes) {
  const isObject = (value) => value?.constructor === Object;
  if (!isObject(base) || !isObject(changes)) return changes;
  const entries = Object.entries({ ...base, ...changes }).map(([key, value]) => [
    key,
    key in changes ? merged(base[key], value) : value,
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
