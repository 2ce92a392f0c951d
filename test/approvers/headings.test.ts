import { describe, expect, test } from 'vitest';
import { PLATFORMS, startWorld } from '../support/world.ts';

const open = { type: 'object' };
const config = {
  agents: {
    biller: { deliver: 'both', allowed_tools: ['shell.*', 'file.*', 'mcp.*', 'invoices.*', 'refunds.*'] },
  },
  tools: {
    'shell.run': { resource: '/command', schema: open },
    'file.edit': { resource: '/file_path', schema: open },
    'file.patch': { schema: open },
    'mcp.*': { schema: open },
    'invoices.delete': { effect: 'Deletes an invoice for good' },
  },
};

const headingOf = ({ text }) => text.split('\n')[0];
/** What a notification shows, and what a screen reader says. */
const spokenOf = ({ raw }) => (raw.seen ? [raw.content.summary, raw.content.card.speak] : [raw.preview]);

describe.each(PLATFORMS)('on %s', (on) => {
  test('a heading says what is being done, in the words that its audience may see', async () => {
    const { chat, biller } = await startWorld({ on, config });
    const folder = `/home/ana/${'deep/'.repeat(20)}`;
    const patch = '*** Begin Patch\n*** Update File: a.py\n@@\n-1\n+2\n*** Delete File: b.py\n*** End Patch';
    const calls = [
      ['shell.run', { command: 'git push --force' }, 'shell.run · git push --force'],
      ['shell.run', { command: `# Look first\ncd ${folder} && git diff` }, 'shell.run · … git diff'],
      ['shell.run', { command: 'echo hi\nrm -rf /srv' }, 'shell.run · echo hi …'],
      ['shell.run', { command: ['git', 'status'] }, 'shell.run · git status'],
      ['shell.run', { command: 'PGPASSWORD=hunter2x psql' }, 'shell.run · PGPASSWORD=‹secret› psql'],
      [
        'file.edit',
        { old_string: 'a', new_string: 'b', file_path: `${folder}main.py` },
        `file.edit · …${`${folder}main.py`.slice(-60)}`,
      ],
      ['file.patch', { command: patch }, 'file.patch · a.py and 1 more'],
      ['mcp.github.merge', { number: 7 }, 'mcp.github.merge'],
      ['mcp.a for ben', {}, '"mcp.a for ben"'],
      ['shell.run', { command: 'diff -u a b\nrm -rf /srv\n+++ b/README.md' }, 'shell.run · diff -u a b …'],
      ['file.edit', { file_path: 'fix.diff', input: patch }, 'file.edit · fix.diff'],
      ['mcp.os.exec', { command: 'git', args: ['push', '--force'] }, 'mcp.os.exec · git push --force'],
      ['mcp.web.send', { method: 'DELETE', url: '/users/7' }, 'mcp.web.send · DELETE /users/7'],
      [
        'shell.run',
        { command: 'GIT_AUTHOR_NAME="Night Bot" GIT_AUTHOR_EMAIL=bot@example.com git push --force' },
        'shell.run · … git push --force',
      ],
      ['mcp.python.run', { code: 'print(1)' }, 'mcp.python.run · print(1)'],
      ['mcp.shop.redeem', { code: 'SAVE10', url: '/orders/7' }, 'mcp.shop.redeem · /orders/7'],
    ];
    for (const [index, [tool, args, heading]] of calls.entries()) {
      await biller.submit({ tool, args, summary: `call ${index}` });
      expect(headingOf(await chat.card('@ana', `call ${index}`))).toBe(`biller asks to run ${heading}`);
    }
    await chat.card('billing', 'biller asks to run a tool from mcp');
    expect(JSON.stringify(chat.cards('billing').map((card) => [card.text, spokenOf(card)]))).not.toMatch(
      /git|\.py|mcp\./,
    );

    const ana = chat.as('ana');
    expect((await ana.type('@ana', 'approvals')).text).toContain('biller asks to run mcp.github.merge');
    const merge = await chat.card('@ana', 'mcp.github.merge\nExact');
    expect((await ana.press(merge, 'More')).text).toContain('biller asks to run mcp.github.merge');
    await ana.click(merge, 'Deny');
    await chat.card('@ana', 'Denied: mcp.github.merge for biller');
    await chat.card('billing', 'Denied: a tool from mcp for biller');
  });

  test('a receipt names a call by its own tool, where its reader may see that', async () => {
    const { chat, biller } = await startWorld({
      on,
      config: { ...config, rules: [{ tools: ['mcp.*'], decision: 'allow' }] },
    });
    await biller.submit({ tool: 'mcp.github.merge', args: {}, claim_id: 'attempt-1' });
    expect((await chat.as('ana').type('billing', 'pause biller')).text).toContain('(a tool from mcp)');
    expect((await chat.as('ana').type('@ana', 'pause biller')).text).toContain('(mcp.github.merge)');
  });

  test('a notification and a screen reader get the audience’s view of the call, and the warning first', async () => {
    const { chat, biller } = await startWorld({ on, config });
    const args = {
      invoice: 'INV-7',
      why: '<audio src="https://example.com/a"/> <!channel>',
      log: 'line\n'.repeat(600),
    };
    await biller.submit({ tool: 'invoices.delete', args });
    for (const spoken of spokenOf(await chat.card('billing', 'INV-7'))) {
      expect(spoken).toMatch(
        /^biller asks to run invoices.delete\nDestructive: Deletes an invoice for good\n/,
      );
      expect(spoken).toContain('invoice: INV-7');
      expect(spoken).toMatch(/…\n.*Why it asks/s);
    }
    const { raw } = await chat.card('billing', 'INV-7');
    expect(raw.seen ? raw.content.card.speak : raw.content.fallback.text).not.toMatch(
      on === 'slack' ? /<|https:\/\// : /</,
    );

    await biller.submit({ args: { invoice: 'INV-8', amount: 120, memo: 'for the approvers' } });
    for (const spoken of spokenOf(await chat.card('billing', 'INV-8'))) {
      expect(spoken).toMatch(/amount: 120\nSome details are held back/);
      expect(spoken).not.toContain('for the approvers');
    }
    for (const spoken of spokenOf(await chat.card('@ana', 'INV-8')))
      expect(spoken).toContain('memo: for the approvers');
  });
});
