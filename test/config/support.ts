import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { ConfigError } from '../../src/config/errors.ts';
import { loadTestedConfig } from '../../src/operations/setup/load.ts';

export const ENV = { BILLER_KEY: 'biller-key-0123456789', PAYMENTS_TOKEN: 'pay-token-0123456789' };

export const REFUND = {
  type: 'object',
  properties: { invoice: { type: 'string' }, amount: { type: 'number' } },
  required: ['invoice', 'amount'],
};

export const base = () => ({
  people: { ana: { slack: 'U01ANA' }, ben: { slack: 'U01BEN' } },
  groups: { leads: ['ana', 'ben'] },
  channels: { billing: { slack: 'C01BILLING' } },
  agents: {
    biller: {
      key: '${BILLER_KEY}',
      owner: 'ana',
      channel: 'billing',
      approvers: ['leads'],
      allowed_tools: ['*'],
    },
  },
  credentials: { payments: { owner: 'ana', env: 'PAYMENTS_TOKEN' } },
  tools: {
    'invoices.list': { action: 'read', schema: { type: 'object' } },
    'refunds.create': { schema: structuredClone(REFUND) },
  },
});

const isMap = (value) => value?.constructor === Object;

/** Maps are merged, and anything else is replaced. So is a schema, which is one value. */
export function merged(under, over) {
  if (!isMap(under) || !isMap(over)) return over;
  const entries = Object.entries(over).map(([key, value]) => [
    key,
    key === 'schema' ? value : merged(under[key], value),
  ]);
  return { ...under, ...Object.fromEntries(entries) };
}

/** A folder that is removed when the test ends. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'signoff-config-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Loads a file's text or bytes as they are, or else changes laid over the base config. */
export function load(config, { env = {}, files = {} } = {}) {
  const text = isMap(config) ? stringify(merged(base(), config)) : config;
  const folder = folderWith({ 'signoff.yaml': text, ...files });
  return { ...loadTestedConfig(join(folder, 'signoff.yaml'), { ...ENV, ...env }), folder };
}

export function problemsOf(work) {
  try {
    work();
    return [];
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return error.problems.map((problem) => problem.replace(/^\S*signoff-config-\w+[/\\]/, ''));
  }
}

export const problems = (config, options) => problemsOf(() => load(config, options));
