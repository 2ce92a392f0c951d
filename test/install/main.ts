// Installs Signoff in an empty folder outside the checkout, and uses it as a newcomer would.
// `npm run test:install` installs the tarball; `npm run test:install -- git` the last commit, by its git URL.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath, pathToFileURL } from 'node:url';

const checkout = fileURLToPath(new URL('../..', import.meta.url));
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-install-'));
const agentFolder = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-agent-'));
const signoff = path.join(folder, 'node_modules/.bin/signoff');
const bare = { PATH: process.env.PATH, PORT: '0', SIGNOFF_DATA_DIR: 'first' };

const run = (file, args, options = {}) =>
  execFileSync(file, args, {
    cwd: folder,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
    ...options,
  });

/** Starts a subcommand, hands `use` the address that it prints, and expects a clean exit on SIGTERM. */
async function whileRunning(args, announcement, use) {
  const child = spawn(signoff, args, {
    cwd: folder,
    env: bare,
    stdio: ['ignore', 'pipe', 'inherit'],
    timeout: 120_000,
  });
  const exited = once(child, 'exit');
  try {
    const url = await new Promise((resolve, reject) => {
      createInterface({ input: child.stdout }).on(
        'line',
        (line) => announcement.test(line) && resolve(/http:[^\s"]+/.exec(line)[0]),
      );
      exited.then(() => reject(new Error(`signoff ${args[0]} ended before it listened`)));
    });
    await use(url);
  } finally {
    child.kill();
  }
  assert.deepEqual(await exited, [0, null]);
  console.log(`signoff ${args[0]} works`);
}

function source() {
  if (process.argv[2] === 'git') return `git+${pathToFileURL(checkout)}`;
  run('npm', ['pack', '--silent', '--pack-destination', folder], { cwd: checkout });
  return `./${fs.readdirSync(folder).find((name) => name.endsWith('.tgz'))}`;
}

const AGENT = `import { isNotice, Signoff } from 'signoff/client';

const refund = new Signoff().guard('refunds.create', async ({ invoice }: { invoice: string; amount: number }) => invoice);
const [small, huge] = [await refund({ invoice: 'INV-1', amount: 5 }), await refund({ invoice: 'INV-2', amount: 50_000 })];
console.log(small, isNotice(huge) && huge.signoff);

// @ts-expect-error The wrapper keeps the function's argument type.
export const mistake = () => refund({ invoice: 1 });
`;

try {
  fs.writeFileSync(path.join(folder, 'package.json'), '{ "private": true, "type": "module" }');
  run('npm', ['install', '--loglevel=error', source(), '@types/node@20']);

  run(signoff, ['init'], { env: bare });
  assert.match(run(signoff, ['check'], { env: bare }), /signoff\.yaml is valid/);
  run(signoff, ['manifest', 'teams', '--app-id', crypto.randomUUID()], { env: bare });
  assert.match(run(signoff, ['hook', '--print-policy'], { env: bare }), /rules:/);
  console.log('signoff init works');

  fs.writeFileSync(path.join(agentFolder, 'package.json'), '{ "private": true, "type": "module" }');
  run('npm', ['run', '--silent', 'pack:client', '--', agentFolder], { cwd: checkout });
  const client = `./${fs.readdirSync(agentFolder).find((name) => name.endsWith('.tgz'))}`;
  run('npm', ['install', '--loglevel=error', client], { cwd: agentFolder });
  assert.deepEqual(fs.readdirSync(path.join(agentFolder, 'node_modules')).sort(), [
    '.package-lock.json',
    'signoff-client',
  ]);
  run('npm', ['install', '--loglevel=error', '@types/node@20'], { cwd: agentFolder });

  const agents = Object.entries({ 'signoff/client': folder, 'signoff-client': agentFolder });
  const strict = ['--strict', '--module', 'nodenext', '--target', 'es2022', '--types', 'node'];
  for (const [name, cwd] of agents) {
    fs.writeFileSync(path.join(cwd, 'agent.ts'), AGENT.replace('signoff/client', name));
    run(path.join(checkout, 'node_modules/.bin/tsc'), [...strict, 'agent.ts'], { cwd, stdio: 'inherit' });
  }
  await whileRunning(['serve'], /is listening/, (url) => {
    const key = /^ASSISTANT_KEY=(.+)$/m.exec(fs.readFileSync(path.join(folder, '.env'), 'utf8'))[1];
    const env = { SIGNOFF_URL: url, SIGNOFF_KEY: key };
    for (const [name, cwd] of agents) {
      assert.equal(run(process.execPath, ['agent.js'], { cwd, env }), 'INV-1 denied\n');
      console.log(`${name} imports with its types`);
    }
  });

  // initdb would have made two template databases as well.
  assert.equal(fs.readdirSync(path.join(folder, 'first/postgres/base')).length, 1);
  console.log('a first start unpacks its database');

  fs.mkdirSync(path.join(folder, 'old'));
  run('tar', ['-xzf', path.join(checkout, 'test/releases/8f1d33a/embedded.tar.gz'), '-C', 'old']);
  run(signoff, ['backup', 'old.backup'], { env: { ...bare, SIGNOFF_DATA_DIR: 'old' } });
  run(signoff, ['restore', 'old.backup'], { env: { ...bare, SIGNOFF_DATA_DIR: 'restored' } });
  console.log('an earlier release’s backup restores into a new folder');

  await whileRunning(['demo', '--port', '0'], /Open http/, async (url) => {
    const page = await (await fetch(url)).text();
    const assets = [...page.matchAll(/(?:src|href)="([^":]+\.(?:js|css))"/g)];
    assert.ok(assets.length > 0);
    for (const [, asset] of assets) assert.equal((await fetch(new URL(asset, url))).status, 200, asset);
  });
} finally {
  for (const made of [folder, agentFolder]) fs.rmSync(made, { recursive: true, force: true });
}
