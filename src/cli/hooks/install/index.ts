import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { messageOf } from '../../../client/link.ts';
import { type Host, hostOf } from '../hosts.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { checkConnection, offerLogin } from './connection.ts';
import { entriesOf, eventsOf, ownCommand, quoted, waitIn } from './entries.ts';
import { replaceFile } from './files.ts';
import { gemini } from './gemini.ts';
import { type Program, type Question, start } from './program.ts';
import { prompt } from './prompt.ts';
import { SettingsFile } from './settings-file.ts';

export const USAGE = `Usage: signoff hook install [HOST...] [--wait SECONDS] [--trust]
       signoff hook check [HOST...]
       signoff hook uninstall [HOST...]
       signoff hook HOST [--wait SECONDS] [--print-settings]
       signoff hook --print-policy

HOST is claude-code, codex or gemini. Without one, each that is found on this computer is taken.
Install adds the hook to a host's settings. Install and check succeed only if the host says that it runs the hook.
With only a HOST, this answers one of its events on stdin and stdout.

  --wait SECONDS     How long a call may wait for a person before it is denied
  --trust            Tell Codex to trust this hook, without being asked
  --print-settings   Print the settings, to merge them by hand
  --print-policy     Print a starter signoff.yaml for shell and file tools`;

const PROGRAMS: Record<string, Program> = { 'claude-code': claudeCode, codex, gemini };

interface Target {
  name: string;
  host: Host;
  program: Program;
}

interface Options {
  wait: number | undefined;
  trust: boolean;
}

const targetOf = (name: string): Target => ({ name, host: hostOf(name), program: PROGRAMS[name] as Program });
const settingsOf = ({ name, program }: Target) => new SettingsFile(program.settingsFile(), name);

/** Those that are named, or else each that is on the PATH or has a folder of settings. */
function targetsOf(names: string[]): Target[] {
  if (names.length > 0) return [...new Set(names)].map(targetOf);
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  const found = Object.keys(PROGRAMS)
    .map(targetOf)
    .filter(({ program: { command, settingsFile } }) =>
      [path.dirname(settingsFile()), ...folders.map((folder) => path.join(folder, command))].some(
        fs.existsSync,
      ),
    );
  if (found.length === 0)
    throw new Error('Found none of Claude Code, Codex and Gemini CLI on this computer.');
  return found;
}

/** Does one thing for each host, and says how it went. A failure with one does not keep the others waiting. */
async function each(targets: Target[], failed: string, act: (target: Target) => Promise<string>) {
  let isWell = true;
  for (const target of targets) {
    const outcome = await act(target).catch((error) => {
      isWell = false;
      return `${failed}. ${messageOf(error)}`;
    });
    console.log(`${target.host.title}: ${outcome}`);
  }
  return isWell;
}

/** Throws unless the settings are whole, their command starts, and the host says that it runs it. */
async function confirm(target: Target, question: Omit<Question, 'commands'>): Promise<string> {
  const { name, host, program } = target;
  const settings = settingsOf(target);
  const commands = eventsOf(host).map((event) => {
    const entry = settings.find(event).find(({ coversAll }) => coversAll);
    if (entry) return entry.command;
    throw new Error(`${settings.file} has no entry that covers ${event}. Run signoff hook install ${name}.`);
  });
  // Given no event, the hook answers with a denial.
  const hook = start('/bin/sh', ['-c', commands[0] as string], homedir());
  const { code, lastWords } = await hook.end();
  if (code !== 0)
    throw new Error(`The hook cannot start, so every call is denied. Run signoff hook install. ${lastWords}`);
  const why = await program.whyInactive({ ...question, commands });
  if (why) throw new Error(why);
  return ['active.', program.caveat].filter(Boolean).join(' ');
}

/**
 * The settings name this script, and only the script names Node and Signoff. So an upgrade or a move of either
 * changes no entry, and Codex goes on trusting it.
 */
function writeLauncher(): string {
  const file = path.join(process.env.XDG_CONFIG_HOME || path.join(homedir(), '.config'), 'signoff', 'hook');
  replaceFile(file, `#!/bin/sh\n# Written by signoff hook install.\nexec ${ownCommand()} "$@"\n`, 0o700);
  return quoted(file);
}

export async function install(names: string[], { wait, trust }: Options): Promise<boolean> {
  if (process.platform === 'win32') throw new Error('The hook needs a POSIX shell. On Windows, use WSL.');
  const targets = targetsOf(names);
  const launcher = writeLauncher();
  const areActive = await each(targets, 'NOT ACTIVE', async (target) => {
    const { name, host } = target;
    const settings = settingsOf(target);
    const seconds = wait ?? waitIn(settings.find(host.before)[0]?.command);
    for (const [event, entry] of entriesOf(host, `${launcher} ${name}`, seconds)) settings.put(event, entry);
    if (settings.save()) console.log(`Wrote the hook into ${settings.file}. Restart any open session.`);
    const asking = `${host.title} runs only hooks that you trust. Trust ${launcher} ${name}? [y/N] `;
    const mayTrust = async () => trust || /^y(es)?$/i.test(await prompt(asking));
    return confirm(target, { folder: undefined, mayTrust });
  });
  await offerLogin();
  return (await checkConnection()) && areActive;
}

export async function check(names: string[]): Promise<boolean> {
  const question = { folder: process.cwd(), mayTrust: async () => false };
  const areActive = await each(targetsOf(names), 'NOT ACTIVE', (target) => confirm(target, question));
  return (await checkConnection()) && areActive;
}

export const uninstall = (names: string[]) =>
  each(targetsOf(names), 'not changed', async (target) => {
    const settings = settingsOf(target);
    for (const event of eventsOf(target.host)) settings.put(event);
    return settings.save() ? `removed the hook from ${settings.file}.` : 'the hook was not installed.';
  });

export function printSettings(name: string, wait: number | undefined): void {
  const { host, program } = targetOf(name);
  // With no matcher, every tool is covered.
  const hooks = entriesOf(host, `${ownCommand()} ${name}`, wait).map(([event, entry]) => [
    event,
    [{ hooks: [entry] }],
  ]);
  console.log(JSON.stringify({ hooks: Object.fromEntries(hooks) }, null, 2));
  console.error(
    `Merge this into ${program.settingsFile()}. Then run signoff hook check ${name}: a host may skip a hook without a word.`,
  );
}
