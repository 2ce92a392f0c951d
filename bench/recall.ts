import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { sql } from 'drizzle-orm';
import { stringify } from 'yaml';
import { startSignoff } from '../src/app/index.ts';
import { freshDatabase } from '../test/support/database.ts';
import { keyOf, sampleConfig } from '../test/support/sample.ts';

/** Times recall over HTTP with 100,000 memories of one agent: `npx tsx bench/recall.ts postgres|embedded`. */

const MEMORIES = 100_000;
const RUNS = 21;
const RECALLS = {
  'No query': {},
  'A word in 1 memory': { query: 'case77' },
  'A word in 1%': { query: 'topic7' },
  'A word in all': { query: 'invoices' },
  'A sentence that matches in part': { query: 'how do we send reminders about topic7?' },
  'A word in none': { query: 'zanzibar' },
  'A word in all, privately': { query: 'invoices', audience: 'private' },
};

const database = await freshDatabase(process.argv[2]);
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-recall-'));
const env = { ...database.env, SIGNOFF_CONFIG: path.join(folder, 'signoff.yaml'), PORT: '0' };
const config = sampleConfig();
Object.assign(config.agents.biller, { lease: '1h' });
fs.writeFileSync(env.SIGNOFF_CONFIG, stringify(config));
const server = await startSignoff(() => env, { write() {} });

async function post(route: string, body: object) {
  const response = await fetch(`${server.url}${route}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${keyOf('biller')}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as { lease: string; memories: unknown[] };
}

try {
  // Half are the channel's, and half are private to one person.
  await server.core.store.db.execute(
    sql.raw(`insert into memories
      (ref, lineage, current, agent, owner, text, author, label, shelf, sensitive, created_at, review_at, raised)
    select 'm-' || n, 'm-' || n, true, 'biller', 'ana',
      format('Customer %s wants invoices sent monthly, as agreed in case%s about topic%s', n % 5000, n, n / 2 % 100),
      'agent',
      (array['{"level":"private","person":"ana"}', '{"level":"channel","channel":"billing"}'])[n % 2 + 1]::json,
      (array['private:ana', 'channel:billing'])[n % 2 + 1], false, n, 9e12, false
    from generate_series(1, ${MEMORIES}) n`),
  );
  // Either database would soon do this by itself.
  await server.core.store.db.execute(sql`analyze memories`);
  await post('/v1/tasks', { task_id: 'sample', outcome: 'Recall' });
  const { lease } = await post('/v1/tasks/sample/lease', {});

  for (const [name, request] of Object.entries(RECALLS)) {
    const times: number[] = [];
    let found = 0;
    for (let run = 0; run < RUNS; run++) {
      const start = performance.now();
      found = (await post('/v1/tasks/sample/recall', { lease, ...request })).memories.length;
      times.push(performance.now() - start);
    }
    const median = times.sort((one, other) => one - other)[(RUNS - 1) / 2] ?? 0;
    console.log(`${name}: median ${median.toFixed(0)} ms, ${found} found`);
  }
} finally {
  await server.stop();
  await database.drop();
  fs.rmSync(folder, { recursive: true });
}
