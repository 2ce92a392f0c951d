import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { postgresAvailable } from '../support/database.ts';
import { PLATFORMS } from '../support/world.ts';
import {
  allow,
  CLIENTS,
  connect,
  reference,
  sample,
  scratchFolder,
  startGateway,
  statesOf,
  textOf,
} from './support.ts';

const EMBEDDED = !postgresAvailable;

async function withFiles(options) {
  const folder = scratchFolder();
  const world = await startGateway({ files: reference('filesystem', folder) }, options);
  const file = (name) => ({ path: path.join(folder, name), content: `Text of ${name}` });
  const cardOf = (args) => world.chat.card('billing', args.content);
  const answer = async (args, button) => world.chat.as('ben').click(await cardOf(args), button);
  /** The card is there first, so that a busy machine cannot make the client give up before it has asked. */
  async function timeOut(client, args) {
    await (await connect(world, { wait: 0 })).call('files_write_file', args);
    await expect(client.call('files_write_file', args, { timeout: 1_000 })).rejects.toThrow(/timed out/);
  }
  return { world, file, cardOf, answer, timeOut };
}

const marksIn = ({ folder }) => (fs.existsSync(`${folder}/marks`) ? fs.statSync(`${folder}/marks`).size : 0);

describe.each(PLATFORMS)('on %s', (on) => {
  test('a file exists only after Approve, and never after Deny', async () => {
    const { world, file, cardOf, answer } = await withFiles({ on });
    for (const [index, kind] of CLIENTS.entries()) {
      const client = await connect(world, { kind });
      const [wanted, unwanted] = [file(`yes-${index}`), file(`no-${index}`)];
      const written = client.call('files_write_file', wanted);
      expect((await cardOf(wanted)).text).toContain('files.write_file');
      expect(fs.existsSync(wanted.path)).toBe(false);
      await answer(wanted, 'Approve');
      expect(await written).toMatchObject({
        structuredContent: { content: expect.stringContaining('Successfully') },
      });
      expect(fs.readFileSync(wanted.path, 'utf8')).toBe(wanted.content);

      const refused = client.call('files_write_file', unwanted);
      const dialog = await world.chat.as('ana').press(await cardOf(unwanted), 'More');
      await world.chat.as('ana').press(dialog, 'Deny', { inputs: { note: 'Not that file' } });
      expect(await refused).toMatchObject({ isError: true });
      expect(textOf(await refused)).toMatch(/Denied by ana.*Not that file/s);
      expect(textOf(await client.call('files_write_file', unwanted))).toContain('just denied');
      expect(fs.existsSync(unwanted.path)).toBe(false);
    }
  });

  test('an edited call runs as edited, and the model is told, whether it waited or came back', async () => {
    const { world, file, cardOf } = await withFiles({ on });
    const ana = world.chat.as('ana');
    for (const wait of [45, 0]) {
      const client = await connect(world, { wait });
      const args = file(`edited after ${wait}`);
      const held = client.call('files_write_file', args);
      const form = await ana.press(await ana.press(await cardOf(args), 'More'), 'Edit');
      const edited = await ana.press(form, 'Save and review', { inputs: { content: 'Better' } });
      await ana.press(edited, 'Approve', { inputs: { note: 'Keep it short' } });
      const answer = wait ? await held : await held.then(() => client.call('files_write_file', args));
      expect(textOf(answer)).toMatch(
        /Successfully wrote.*edited your arguments.*: content is now "Better"\..*Keep it short$/s,
      );
      expect(answer.structuredContent).toMatchObject({
        signoff_edit: expect.stringContaining('content is now'),
        signoff_note: 'Keep it short',
      });
      expect(fs.readFileSync(args.path, 'utf8')).toBe('Better');
    }
  });
});

test('an approval after the client timed out runs nothing until the retry, which gets the result once', async () => {
  const { world, file, answer, timeOut } = await withFiles();
  for (const kind of CLIENTS) {
    const client = await connect(world, { kind });
    const args = file(`late for ${kind}.`);
    await timeOut(client, args);
    await client.listTools();
    await answer(args, 'Approve');
    await world.settled();
    expect((await statesOf(world)).at(-1)).toBe('allowed');
    expect(fs.existsSync(args.path)).toBe(false);

    const before = await statesOf(world);
    expect(textOf(await client.call('files_write_file', args))).toContain('Successfully wrote');
    expect(await statesOf(world)).toEqual([...before.slice(0, -1), 'completed']);

    fs.rmSync(args.path);
    const impatient = await connect(world, { kind, wait: 0 });
    expect(textOf(await impatient.call('files_write_file', args))).toContain('Waiting for approval');
    expect(fs.existsSync(args.path)).toBe(false);
  }
});

test('retries ask nobody twice, under either name, and outlive a restart', async () => {
  const { world, file, answer } = await withFiles();
  const args = file('patient');
  const client = await connect(world, { wait: 0 });
  const reordered = { content: args.content, path: args.path };
  const answers = await Promise.all([
    client.call('files_write_file', args),
    client.call('files.write_file', reordered),
  ]);
  for (const one of answers)
    expect(textOf(one)).toMatch(/^Waiting for approval.*again with exactly the same arguments/);
  expect(await statesOf(world)).toEqual(['pending']);

  const patient = await connect(world);
  const heard = [];
  const held = patient.call('files_write_file', args, { onprogress: ({ message }) => heard.push(message) });
  await expect.poll(() => heard).toEqual(['Waiting for approval']);
  await world.restart();
  expect(textOf(await held)).toContain('Waiting for approval');

  await answer(args, 'Approve');
  expect(textOf(await (await connect(world)).call('files_write_file', args))).toContain('Successfully wrote');
  expect(await statesOf(world)).toEqual(['completed']);
});

test.skipIf(EMBEDDED)('a cancellation and a retry may each reach another replica', async () => {
  const { world, file, answer, timeOut } = await withFiles();
  const other = await world.addReplica();
  const balanced = (url, init) =>
    fetch(init.body?.includes('notifications/cancelled') ? `${other.url}/mcp` : url, init);
  const client = await connect(world, { kind: CLIENTS[0], fetch: balanced });
  const args = file('elsewhere');
  await timeOut(client, args);
  await expect.poll(() => world.sql('select 1 from mcp_cancellations')).toHaveLength(1);
  await answer(args, 'Approve');
  await world.settled();
  expect(await statesOf(world)).toEqual(['allowed']);

  expect(textOf(await (await connect(other)).call('files_write_file', args))).toContain('Successfully wrote');
  expect(await statesOf(world)).toEqual(['completed']);
});

test('one client’s cancellation leaves alone another’s request with the same id', async () => {
  const { world, file, cardOf, answer, timeOut } = await withFiles();
  const [staying, leaving] = [
    await connect(world, { kind: CLIENTS[0] }),
    await connect(world, { kind: CLIENTS[0] }),
  ];
  const held = staying.call('files_write_file', file('staying'));
  await cardOf(file('staying'));
  await timeOut(leaving, file('leaving'));
  await answer(file('staying'), 'Approve');
  expect(textOf(await held)).toContain('Successfully wrote');
});

test('a pause holds an approved call back without using the approval up', async () => {
  const { world, file, answer } = await withFiles();
  const client = await connect(world, { wait: 0 });
  const args = file('paused');
  await client.call('files_write_file', args);
  await world.chat.as('ana').type('billing', '/pause biller');
  await answer(args, 'Approve');
  expect(textOf(await client.call('files_write_file', args))).toMatch(/not run yet.*ana paused biller/);
  expect(textOf(await client.call('files_write_file', file('new')))).toContain('ana paused biller');
  expect(fs.existsSync(args.path)).toBe(false);
  await world.chat.as('ana').type('billing', '/resume biller');
  expect(textOf(await client.call('files_write_file', args))).toContain('Successfully wrote');
});

const IDEMPOTENT = { rules: allow('sample.*'), tools: { 'sample.mark': { idempotent: true } } };

/** A client of each of two replicas, or two of the one that the embedded database has. */
async function twoClients(world, options) {
  const other = EMBEDDED ? world : await world.addReplica();
  return Promise.all([world, other].map((server) => connect(server, options)));
}

test.each(['together', 'in turn'])(
  'of identical writes that arrive %s, one runs, and the other asks and has a run of its own',
  async (order) => {
    const world = await startGateway({ sample: sample() }, { config: { rules: allow('sample.*') } });
    const [one, other] = await twoClients(world);
    const first = one.call('sample_mark', { until: 'released' });
    if (order === 'in turn') await expect.poll(() => marksIn(world)).toBe(1);
    const second = other.call('sample_mark', { until: 'released' });
    const card = await world.chat.card('billing', 'had reported no result');
    await expect.poll(() => marksIn(world)).toBe(1);

    fs.writeFileSync(`${world.folder}/released`, '');
    await world.chat.as('ben').click(card, 'Approve');
    expect((await Promise.all([first, second])).map(textOf)).toEqual(['Marked', 'Marked']);
    expect(marksIn(world)).toBe(2);
    expect(await world.sql('select call from mcp_requests')).toEqual([]);
  },
);

test('identical idempotent writes each run, and one whose client left is not run again by its retry', async () => {
  const world = await startGateway({ sample: sample() }, { config: IDEMPOTENT });
  const [client, other] = await twoClients(world);
  const both = [client.call('sample_mark', { until: 'first' })];
  await expect.poll(() => marksIn(world)).toBe(1);
  both.push(other.call('sample_mark', { until: 'first' }));
  await expect.poll(() => marksIn(world)).toBe(2);
  fs.writeFileSync(`${world.folder}/first`, '');
  expect((await Promise.all(both)).map(textOf)).toEqual(['Marked', 'Marked']);

  const leaving = new AbortController();
  const left = client.call('sample_mark', { until: 'second' }, { signal: leaving.signal });
  await expect.poll(() => marksIn(world)).toBe(3);
  leaving.abort();
  await expect(left).rejects.toThrow();
  await client.listTools(undefined, { cacheMode: 'refresh' });
  fs.writeFileSync(`${world.folder}/second`, '');
  await expect.poll(() => statesOf(world)).toEqual(['completed', 'completed', 'completed']);

  expect(textOf(await other.call('sample_mark', { until: 'second' }))).toBe('Marked');
  expect(marksIn(world)).toBe(3);
  await client.call('sample_mark', { until: 'second' });
  expect(marksIn(world)).toBe(4);
});

test.skipIf(EMBEDDED).each(['a person', 'a rule'])(
  'a write that %s allowed and a crash cut off is unknown within seconds, and is not run again by its retry',
  async (who) => {
    const config = who === 'a rule' ? { rules: allow('sample.*') } : {};
    const world = await startGateway({ sample: sample() }, { process: true, config });
    const args = { until: 'released' };
    void (await connect(world)).call('sample_mark', args).catch(() => {});
    if (who === 'a person')
      await world.chat.as('ben').click(await world.chat.card('billing', 'sample.mark'), 'Approve');
    await expect.poll(() => marksIn(world)).toBe(1);
    await world.addReplica({ process: false });
    await world.replicas.shift().kill();
    fs.writeFileSync(`${world.folder}/released`, '');
    const client = await connect(world, { wait: 0 });
    const answer = await client.call('sample_mark', args, { timeout: 20_000 });
    expect(textOf(answer)).toMatch(/The outcome is unknown.*Signoff stopped/);
    expect(marksIn(world)).toBe(1);
  },
);

test('an answer that nobody came back for is not given to a much later call', async () => {
  const { world, file, answer } = await withFiles();
  const client = await connect(world, { wait: 0 });
  await client.call('files_write_file', file('forgotten'));
  await answer(file('forgotten'), 'Deny');
  await world.advance(2 * 3_600_000);
  expect(textOf(await client.call('files_write_file', file('forgotten')))).toContain('Waiting for approval');
});
