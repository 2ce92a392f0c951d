import type { Env } from '../../config/expand.ts';
import { CALENDAR_CONFIG } from '../calendar-config.ts';
import { inventIds } from '../harmless.ts';
import { type Policy, policyOf } from '../policy.ts';

const object = (properties: object, required = Object.keys(properties)) => ({
  type: 'object',
  required,
  properties,
});
const text = (example: string) => ({ type: 'string', examples: [example] });
const invoice = text('INV-2041');
const cwd = text('/home/ben/shop');

const agent = (channel: string, allowed_tools: string[], more = {}) => ({
  owner: 'ana',
  channel,
  approvers: ['leads'],
  allowed_tools,
  context: 'per_task',
  ...more,
});

/** A made-up company, with one rule or tool for each thing that the scenes show. */
const sampleConfig = () => ({
  people: { ana: {}, ben: {}, cy: {}, oli: {}, gus: {} },
  groups: { leads: ['ana', 'ben'] },
  admins: ['ana'],
  operators: ['oli'],
  channels: { billing: {}, support: {}, partners: {} },
  agents: {
    // A scene that pauses or floods an agent has that agent to itself, so the other scenes still play.
    biller: agent('billing', ['refunds.*', 'invoices.*']),
    collector: agent('billing', ['invoices.remind']),
    chaser: agent('billing', ['invoices.remind']),
    matcher: agent('billing', ['signoff.ask', 'invoices.write_off']),
    coder: { owner: 'oli', approvers: ['oli'], allowed_tools: ['file.edit', 'shell.run'] },
    pair: {
      users: ['leads', 'cy', 'oli'],
      owner: 'ana',
      approvers: ['requester'],
      allowed_tools: ['shell.run'],
    },
    fixer: { owner: 'ben', approvers: ['ben'], allowed_tools: ['file.edit', 'shell.run'] },
    mailer: agent('support', ['email.send'], { channels: ['partners'] }),
    announcer: agent('support', ['email.send']),
    assistant: agent('support', ['travel.book']),
    scheduler: agent('support', ['calendar.*', 'signoff.schedule']),
    'your-agent': agent('billing', ['refunds.*', 'invoices.*', 'email.send', 'calendar.*']),
  },
  schedules: {
    'morning-run': { agent: 'collector', cron: '0 9 * * 1-5', outcome: 'Chase overdue invoices' },
  },
  credentials: CALENDAR_CONFIG.credentials,
  tools: {
    'refunds.create': {
      effect: 'Returns money to the customer’s card',
      resource: '/invoice',
      show: ['invoice', 'amount', 'currency', 'summary'],
      budget: { sum: '/amount', max: 20_000, per: '1h' },
      schema: object({
        invoice,
        amount: { type: 'number', exclusiveMinimum: 0 },
        currency: { enum: ['EUR', 'USD'] },
      }),
    },
    'invoices.remind': {
      effect: 'Emails the customer a payment reminder',
      resource: '/invoice',
      show: 'all',
      schema: object({ invoice }),
    },
    'invoices.write_off': {
      effect: 'Gives up what is still owed on an invoice',
      resource: '/invoice',
      show: 'all',
      schema: object({ invoice, amount: { type: 'number' } }),
    },
    'invoices.delete_drafts': {
      action: 'destructive',
      effect: 'Deletes draft invoices for good',
      show: 'all',
      schema: object({
        drafts: {
          type: 'array',
          items: object({ invoice, customer: text('Acme'), amount: { type: 'number' } }),
        },
      }),
    },
    'email.send': {
      effect: 'Sends an email in the company’s name',
      show: ['subject'],
      schema: object(
        {
          to: { type: 'string', format: 'email' },
          subject: text('Hello'),
          body: text('A sample.'),
          attachment: { type: 'string' },
        },
        ['to', 'subject', 'body'],
      ),
    },
    'file.edit': {
      effect: 'Changes a file',
      resource: '/file_path',
      schema: object(
        {
          file_path: text('notes.txt'),
          old_string: text('Monday'),
          new_string: text('Tuesday'),
          cwd,
        },
        ['file_path', 'old_string', 'new_string'],
      ),
    },
    'shell.run': {
      effect: 'Runs a command',
      schema: object({ command: text('git push --force'), cwd }, ['command']),
    },
    'travel.book': {
      effect: 'Books a train ticket',
      show: 'all',
      schema: object({ to: text('Hamburg'), departs: text('Thursday 14:10'), booking: text('TRIP-1') }),
    },
    ...CALENDAR_CONFIG.tools,
  },
  rules: [
    { tools: ['refunds.create'], when: 'args.amount <= 50.0', decision: 'allow', reason: 'a small refund' },
    {
      tools: ['refunds.create'],
      when: 'args.amount > 1000.0',
      decision: 'ask',
      quorum: 2,
      reason: 'a refund over 1,000',
    },
    { tools: ['refunds.create'], decision: 'ask', reason: 'a refund over 50' },
    { tools: ['invoices.remind'], decision: 'allow', reason: 'reminders are routine' },
    { tools: ['invoices.write_off'], decision: 'handoff', reason: 'only people write money off' },
    { tools: ['invoices.delete_drafts'], decision: 'ask', reason: 'it cannot be undone' },
    { tools: ['email.send'], decision: 'ask', reason: 'it goes to a customer' },
    {
      tools: ['file.edit', 'shell.run'],
      agents: ['coder'],
      decision: 'ask',
      reason: 'it reaches production',
    },
    { tools: ['travel.book'], decision: 'ask', reason: 'it costs money' },
    ...CALENDAR_CONFIG.rules,
  ],
});

export function samplePolicy(folder: string, calendar: Env): Policy {
  const written = sampleConfig();
  inventIds(written);
  return {
    ...policyOf(written, { guest: 'gus', guestChannel: 'partners', groups: {} }, folder, calendar),
    notes: [],
  };
}
