import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** One bug for each promise, as an edit to the compiled copy: the file, what it has, and what replaces that. */
export const PLANTS = {
  // A result is confirmed and not stored.
  lost: ['operations/calls/report.js', /return (report\(.*\));/, 'return { ...$1, changes: {} };'],
  // A second attempt is taken for a repeat of the first.
  twice: ['rules/calls/claim.js', 'progress.claim?.id !== claimId', 'false'],
  // One approval is always enough. Planted in the vote alone, the claim's recheck would stop it.
  unapproved: ['rules/calls/judge.js', 'rule?.quorum ?? 1', '1'],
  // A claim ignores holds.
  stopped: ['rules/calls/claim.js', 'refuseIfHeld(agentState.holds,', 'refuseIfHeld([],'],
  // A channel sees what is for the approvers.
  leaked: ['audience/audience.js', "label.level === 'workspace'", "label.level !== 'channel'"],
  // An edit that failed is never made again.
  untrue: ['chat/delivery/sync.js', /this\.fail\(error\);\s+return;/, 'return;'],
  // All agents draw on the share of the one that misbehaves.
  crowded: ['operations/shares/shares.js', 'of(kind, name) {', "of(kind, _, name = 'rogue') {"],
};

/** Compiles a throwaway copy of the product, where it finds the checkout's packages. */
export function buildProduct(plant) {
  const cache = path.join(ROOT, 'node_modules', '.cache');
  fs.mkdirSync(cache, { recursive: true });
  const folder = fs.mkdtempSync(path.join(cache, 'signoff-soak-'));
  const dist = path.join(folder, 'dist');
  const remove = () => fs.rmSync(folder, { recursive: true, force: true });
  try {
    execFileSync('npx', ['tsc', '--outDir', dist, '--noCheck'], { cwd: ROOT, stdio: 'inherit' });
    for (const name of ['package.json', 'drizzle', 'src/store/functions.sql'])
      fs.cpSync(path.join(ROOT, name), path.join(folder, name), { recursive: true });
    if (plant) edit(dist, PLANTS[plant]);
  } catch (error) {
    remove();
    throw error;
  }
  return { main: path.join(dist, 'cli', 'main.js'), remove };
}

function edit(dist, [file, sound, broken]) {
  const before = fs.readFileSync(path.join(dist, file), 'utf8');
  const after = before.replace(sound, broken);
  if (after === before) throw new Error(`The bug cannot be planted: ${file} no longer has ${sound}`);
  fs.writeFileSync(path.join(dist, file), after);
}
