import { execFile, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { Signoff } from '../../src/client/index.ts';
import { keyOf } from '../support/sample.ts';

const node = (...args) =>
  promisify(execFile)(process.execPath, args).catch(({ stdout, stderr }) => {
    throw new Error(stdout + stderr);
  });

export const tsc = (...args) => node('node_modules/typescript/bin/tsc', ...args);

/** A project that has the built package installed. Its other packages are this repository's. */
export async function installPackage() {
  fs.mkdirSync('node_modules/.cache', { recursive: true });
  const project = path.resolve(fs.mkdtempSync('node_modules/.cache/signoff-user-'));
  const installed = path.join(project, 'node_modules', 'signoff');
  await tsc('--noCheck', '--outDir', path.join(installed, 'dist'));
  await node('--import', 'tsx', 'scripts/bundle-hook.ts', path.join(installed, 'dist'));
  fs.copyFileSync('package.json', path.join(installed, 'package.json'));
  fs.writeFileSync(path.join(project, 'package.json'), '{"type": "module"}');
  return {
    project,
    main: path.join(installed, 'dist', 'cli', 'main.js'),
    remove: () => fs.rmSync(project, { recursive: true, force: true }),
  };
}

/** A client that follows the world's server to the port that it has after a restart. */
export function clientOf(world, { agent = 'biller', through = (send) => send(), ...options } = {}) {
  const first = world.url;
  const transport = (url, request) =>
    through(
      async () => {
        const response = await fetch(url.replace(first, world.replicas[0]?.url ?? first), request);
        return { status: response.status, text: await response.text() };
      },
      url,
      request,
    );
  return new Signoff({ url: first, key: keyOf(agent), transport, warn: () => {}, ...options });
}

/** Starts a program. The promise has its `child`, and resolves when that ends. */
export function start(command, args, { input = '', ...options } = {}) {
  const child = spawn(command, args, options);
  onTestFinished(() => void child.kill('SIGKILL'));
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => {
      printed[name] += text;
    });
  // A program may end without reading its input.
  child.stdin.on('error', () => {}).end(input);
  const ended = new Promise((resolve) => child.on('close', (code) => resolve({ code, ...printed })));
  return Object.assign(ended, { child });
}

/** The states of all calls, oldest first. */
export const statesIn = async (world) =>
  (await world.sql('select state from calls order by created_at')).map(({ state }) => state);

export async function answer(world, button, { place = 'billing', shows = '', by = 'ana' } = {}) {
  const card = await world.chat.card(place, new RegExp(`(?=.*${shows})(?=.*may answer)`, 's'));
  await world.chat.as(by).click(card, button);
}

async function answerWithNote(button, world, note, place = 'billing') {
  const ana = world.chat.as('ana');
  const dialog = await ana.press(await world.chat.card(place, 'may answer'), 'More');
  await ana.press(dialog, button, { inputs: { note } });
}

export const denyWithNote = (...args) => answerWithNote('Deny', ...args);
export const approveWithNote = (...args) => answerWithNote('Approve', ...args);

/** Changes one argument in the Edit form, and approves the call that results. */
export async function editAndApprove(world, name, value, place = 'billing') {
  const ana = world.chat.as('ana');
  const review = await ana.press(await world.chat.card(place, 'may answer'), 'More');
  const form = await ana.press(review, 'Edit');
  const edited = await ana.press(form, 'Save and review', { inputs: { [name]: value } });
  await ana.press(edited, 'Approve');
}

/** Sends a task a reply from ana's direct chat. */
export async function tell(world, ref, words) {
  const ana = world.chat.as('ana');
  const shown = await ana.type('@ana', `tell ${ref} ${words}`);
  if (shown.text.includes('becomes private')) await ana.press(shown, 'Send privately');
}
