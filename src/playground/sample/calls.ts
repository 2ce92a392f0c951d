const SCHEDULE_LASTS_MS = 5 * 60_000;

let last = 2040;
/** A call that was just denied would be denied again with no card, so each has a new number in it. */
export const nextNumber = () => ++last;
export const nextInvoice = () => `INV-${nextNumber()}`;

export const refund = (amount: number, summary: string) => ({
  agent: 'biller',
  tool: 'refunds.create',
  args: { invoice: nextInvoice(), amount, currency: 'EUR' },
  summary,
});

export function fileEdit() {
  const file = (tries: number) =>
    [
      '"""Sends refunds to the bank."""',
      'import time',
      'from bank import Busy, client',
      'from ledger import record',
      '',
      'PAUSE = 2',
      '',
      'def send(refund):',
      `    for n in range(${tries}):`,
      '        try:',
      '            return pay(refund)',
      '        except Busy:',
      '            time.sleep(PAUSE * n)',
      '    raise Busy(refund.id)',
      '',
      'def pay(refund):',
      '    paid = client.pay(refund)',
      '    record(refund, paid)',
      '    return paid',
    ].join('\n');
  return {
    agent: 'coder',
    tool: 'file.edit',
    args: { file_path: `jobs/refund_${nextNumber()}.py`, old_string: file(3), new_string: file(5) },
    summary: 'Try a busy bank five times.',
  };
}

export const deployment = () => ({
  agent: 'coder',
  tool: 'shell.run',
  args: { command: `curl -u deploy:sample-Pa55word -X POST https://ci.example.com/releases/${nextNumber()}` },
});

export function apology() {
  const invoice = nextInvoice();
  const samplePdf = Buffer.concat([Buffer.from('%PDF-1.7\n'), Buffer.alloc(48_000, 0xe9)]);
  return {
    agent: 'mailer',
    tool: 'email.send',
    args: {
      to: 'customer@example.com',
      subject: `Your refund for ${invoice}`,
      body: 'Hello,\n\nWe charged you twice, and we are sorry. The credit note is attached.\n\nThe billing team',
      attachment: samplePdf.toString('base64'),
    },
  };
}

export const announcement = (index: number) => ({
  agent: 'announcer',
  tool: 'email.send',
  args: {
    to: `customer${index + 1}@example.com`,
    subject: `About ${nextInvoice()}`,
    body: 'Your invoice is ready.',
  },
});

export function deletion() {
  const drafts = Object.entries({ Acme: 1200, Birch: 85.5, Cobalt: 430 }).map(([customer, amount]) => ({
    invoice: nextInvoice(),
    customer,
    amount,
  }));
  return {
    agent: 'biller',
    tool: 'invoices.delete_drafts',
    args: { drafts },
    plan: 'Delete 3 drafts that were never sent.',
  };
}

/** It runs often enough to be watched, and ends by itself if nobody disables it. */
export const schedule = () => ({
  agent: 'scheduler',
  tool: 'signoff.schedule',
  args: {
    cron: '*/10 * * * * *',
    until: new Date(Date.now() + SCHEDULE_LASTS_MS).toISOString().slice(0, 19),
    outcome: 'Look for double bookings',
  },
});
