import { keyOf, sampleConfig } from '../support/sample.ts';

export const APPROVERS = ['ana', 'ben'];
export const TOKEN = 'sample-payments-token-4f9a2c71';

/** Those that keep private things are apart, since all else that such an agent writes is held back too. */
export const AGENTS = {
  biller: { channel: 'billing' },
  collector: { channel: 'billing' },
  auditor: { channel: 'billing', deliver: 'both' },
  helper: { channel: 'support' },
  router: { channel: 'support' },
  courier: { channel: 'support', deliver: 'direct' },
  assistant: { channel: 'billing' },
  planner: { channel: 'support', context: 'per_task' },
};
export const CONFIDANTS = ['assistant', 'planner'];

/** The agent that misbehaves. Its share is small, so that a short run takes it there. */
export const ROGUE = { name: 'rogue', share: { open_calls: 200, mebibytes: 8, requests: 24 } };
export const HANGING_TOOL = 'archive.search';

/** Who runs each tool. Only the provider's `/transfers` knows of idempotency keys. */
export const TOOLS = {
  'refunds.create': 'agent',
  'payouts.send': 'signoff',
  'credits.issue': 'signoff',
  'transfers.make': 'signoff',
};

/** The policy below, said again for the checker: how many approvers a call of this amount needs. */
export const AMOUNTS = { allowed: 20, asks: 200, quorum: 2_000, denied: 20_000, malformed: -1 };
export const approvalsNeeded = (amount) =>
  ({ [AMOUNTS.allowed]: 0, [AMOUNTS.asks]: 1, [AMOUNTS.quorum]: 2 })[amount] ?? Number.POSITIVE_INFINITY;

/** Text that only this person, or only `approvers`, may be sent. Letters and digits survive any escaping. */
export const marker = (reader, serial) => `ONLY${reader}X${serial}X`;
export const markersIn = (text) => [
  ...[...text.matchAll(/ONLY([a-z]+)X\w+?X/g)].map(([found, reader]) => ({ found, reader })),
  ...[...text.matchAll(/sample-(?:key-of|payments-token|admin-key)/g)].map(([found]) => ({ found })),
];

export function configFor(providerUrl) {
  const sample = sampleConfig();
  const tool = { ...sample.tools['refunds.create'], timeout: '15s' };
  const sent = (route) => ({
    ...tool,
    timeout: '3s',
    credential: 'payments',
    http: { url: `${providerUrl}${route}` },
  });
  const verify = {
    url: `${providerUrl}/credits?invoice={args.invoice}`,
    expect: 'body.amount == args.amount',
  };
  const tools = Object.keys(TOOLS);
  const common = { owner: 'ana', approvers: ['leads'], allowed_tools: tools, lease: '12s' };
  const rogue = { channel: 'billing', share: ROGUE.share, allowed_tools: [...tools, HANGING_TOOL] };
  const rule = (when, rest) => ({ tools, when: `args.amount ${when}.0`, ...rest });
  return {
    ...sample,
    agents: Object.fromEntries(
      Object.entries({ ...AGENTS, [ROGUE.name]: rogue }).map(([name, own]) => [
        name,
        { key: keyOf(name), ...common, ...own },
      ]),
    ),
    credentials: { payments: { owner: 'ana', env: 'PAYMENTS_TOKEN' } },
    tools: {
      'refunds.create': tool,
      'payouts.send': sent('/payouts'),
      'credits.issue': { ...sent('/credits'), verify },
      'transfers.make': { ...sent('/transfers'), idempotent: true },
      [HANGING_TOOL]: {
        action: 'read',
        schema: { type: 'object' },
        timeout: '8s',
        http: { url: `${providerUrl}/hang` },
      },
    },
    rules: [
      { tools: [HANGING_TOOL], decision: 'allow', expires_in: '20s' },
      rule(`<= ${AMOUNTS.allowed}`, { decision: 'allow', expires_in: '20s' }),
      rule(`<= ${AMOUNTS.asks}`, { decision: 'ask', expires_in: '20s' }),
      rule(`<= ${AMOUNTS.quorum}`, { decision: 'ask', quorum: 2, expires_in: '20s' }),
      rule(`> ${AMOUNTS.quorum}`, { decision: 'deny' }),
    ],
  };
}
