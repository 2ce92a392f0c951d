import path from 'node:path';
import { buildSync } from 'esbuild';

// The hook starts before every tool call, and as one file it starts about a tenth sooner.
const hook = path.join(process.argv[2] ?? 'dist', 'cli', 'hook.js');
buildSync({
  entryPoints: [hook],
  outfile: hook,
  allowOverwrite: true,
  bundle: true,
  format: 'esm',
  platform: 'node',
  external: ['./hooks/install/index.js', './hooks/policy.js'],
});
