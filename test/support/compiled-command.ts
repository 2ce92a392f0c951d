import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { TestProject } from 'vitest/node';

/** Compiles the `signoff` command once for a run of the tests, since it starts in half the time that it takes through tsx. */
export default function setup(project: TestProject) {
  const { root } = project.config;
  const cache = path.join(root, 'node_modules', '.cache');
  fs.mkdirSync(cache, { recursive: true });
  const folder = fs.mkdtempSync(path.join(cache, 'signoff-command-'));
  fs.copyFileSync(path.join(root, 'package.json'), path.join(folder, 'package.json'));
  for (const name of ['drizzle', 'manifests', 'src'])
    fs.symlinkSync(path.join(root, name), path.join(folder, name), 'junction');

  function compile() {
    const flags = ['--noCheck', '--declaration', 'false', '--outDir', path.join(folder, 'dist')];
    execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...flags], {
      cwd: root,
      stdio: 'inherit',
    });
  }
  compile();
  project.onTestsRerun(compile);
  project.provide('command', path.join(folder, 'dist', 'cli', 'main.js'));
  return () => fs.rmSync(folder, { recursive: true, force: true });
}
