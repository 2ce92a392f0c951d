import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startPlayground } from '../../src/playground/index.ts';
import { CHROMIUM, launch, visit } from './browser.ts';

const CONFIG = {
  people: { ana: {} },
  channels: { dev: {} },
  agents: { coder: { owner: 'ana', channel: 'dev', approvers: ['ana'], allowed_tools: ['run'] } },
  tools: { run: { show: 'all', schema: { type: 'object' } } },
};

/** Each value, and its words as they must stand from left to right. */
const ORDERS = {
  hebrew: ['שלום Ana תודה רבה 41', ['hebrew', '41', 'רבה', 'תודה', 'Ana', 'שלום']],
  arabic: ['iPhone هو الهاتف 2027-01-31', ['arabic', '2027', '-01', '-31', 'الهاتف', 'هو', 'iPhone']],
  english: ['Pay דוד כהן 500 now', ['Pay', 'כהן', 'דוד', '500', 'now']],
  file: ['/home/אחד/שנים.txt', ['home', 'אחד', 'שנים', 'txt']],
  command: ['mv מקור יעד -m "תיקון באג"', ['mv', 'מקור', 'יעד', '-m', 'באג', 'תיקון']],
};
const SCRIPT = 'echo hi[](; rm -rf /srv/*/cache/*) &amp;\n  a  __b__ - c';

/** Runs in the page. Gives the edges at each place where the words stand, such as the heading and the body. */
function leftEdgesOf(card, words) {
  const walker = document.createTreeWalker(card, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  const starts = nodes.filter(({ data }) => data.includes(words[0]));
  if (starts.length === 0) throw new Error(`${words[0]} is not drawn`);
  return starts.map((start) =>
    words.map((word) => {
      const node = nodes.slice(nodes.indexOf(start)).find(({ data }) => data.includes(word));
      const range = new Range();
      range.setStart(node, node.data.indexOf(word));
      range.setEnd(node, node.data.indexOf(word) + word.length);
      return range.getBoundingClientRect().left;
    }),
  );
}

test.skipIf(!CHROMIUM)(
  'a browser draws a script as it is written, and mixed directions in order',
  async () => {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-drawing-'));
    const config = path.join(folder, 'signoff.yaml');
    fs.writeFileSync(config, JSON.stringify(CONFIG));
    const [browser, playground] = await Promise.all([launch(), startPlayground({ config, port: 0 })]);
    onTestFinished(async () => {
      await Promise.all([browser.close(), playground.stop()]);
      fs.rmSync(folder, { recursive: true });
    });
    const values = Object.entries(ORDERS).map(([name, [value]]) => [name, value]);
    await fetch(`${playground.apiUrl}/v1/calls`, {
      method: 'POST',
      headers: { authorization: `Bearer ${playground.keys.coder}`, 'content-type': 'application/json' },
      body: JSON.stringify({
        call_id: 'one',
        tool: 'run',
        args: { ...Object.fromEntries(values), script: SCRIPT },
      }),
    });

    const { card } = await visit(browser, playground.url, { width: 1600, height: 900 });
    for (const app of ['Slack', 'Teams']) {
      const drawn = card(app, 'iPhone');
      expect((await drawn.innerText()).replaceAll('\u00a0', ' ')).toContain(SCRIPT);
      for (const [value, words] of Object.values(ORDERS)) {
        for (const edges of await drawn.evaluate(leftEdgesOf, words))
          expect(edges, `${app}: ${value}`).toEqual(edges.toSorted((one, other) => one - other));
      }
    }
  },
);
