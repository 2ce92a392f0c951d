import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { installPackage } from '../client/support.ts';

/** The versions that the manual names. SIGNOFF_HOSTS=latest takes the newest instead. */
const VERSIONS = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@openai/codex': '0.177.4',
  '@google/gemini-cli': '0.72.0',
};

/** Installs the hosts in a folder of their own, which is kept for the next run, and builds Signoff. */
export default async function setup({ provide }) {
  const folder = path.resolve('node_modules/.cache/signoff-hosts');
  fs.mkdirSync(folder, { recursive: true });
  const wanted = Object.entries(VERSIONS).map(
    ([name, tested]) => `${name}@${process.env.SIGNOFF_HOSTS ?? tested}`,
  );
  execFileSync('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', ...wanted]);
  console.log(execFileSync('npm', ['ls', '--prefix', folder], { encoding: 'utf8' }));
  const { main, remove } = await installPackage();
  provide('programs', path.join(folder, 'node_modules', '.bin'));
  provide('main', main);
  return remove;
}
