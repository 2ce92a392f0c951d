// Writes signoff-client-VERSION.tgz, the built client with no dependency, to the folder that is named or the current one.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const WIRE_IMPORT = /type \{([^}]+)\} from '\.\.\/wire\/(\w+)\.ts'/g;

const { version, license, engines } = JSON.parse(fs.readFileSync('package.json', 'utf8'));
fs.mkdirSync('node_modules/.cache', { recursive: true });
const folder = path.resolve(fs.mkdtempSync('node_modules/.cache/signoff-client-'));
const inside = (...names: string[]) => path.join(folder, ...names);

/** The names that the client's declarations take from each module of `wire`. */
function wireTypes(): Map<string, Set<string>> {
  const modules = new Map<string, Set<string>>();
  for (const file of fs.readdirSync(inside('client')).filter((name) => name.endsWith('.d.ts')))
    for (const [, names, module] of fs.readFileSync(inside('client', file), 'utf8').matchAll(WIRE_IMPORT))
      modules.set(module, new Set([...(modules.get(module) ?? []), ...names.trim().split(', ')]));
  return modules;
}

/** Those types are inferred from zod schemas. The compiler spells out the type of a constant, and so needs no zod. */
function spellOutWireTypes(): void {
  fs.mkdirSync(inside('wire'));
  const sources = [...wireTypes()].map(([module, names]) => {
    const lines = [
      `import type * as wire from ${JSON.stringify(path.resolve('dist/wire', `${module}.js`))};`,
      'declare function spelledOut<T>(): T;',
      ...[...names].flatMap((name) => [
        `const ${name} = spelledOut<wire.${name}>();`,
        `export type ${name} = typeof ${name};`,
      ]),
    ];
    const source = inside('wire', `${module}.ts`);
    fs.writeFileSync(source, lines.join('\n'));
    return source;
  });
  const options =
    '--ignoreConfig --declaration --emitDeclarationOnly --strict --skipLibCheck --module nodenext';
  execFileSync('npx', ['tsc', ...options.split(' '), ...sources], { stdio: 'inherit' });
  for (const source of sources) fs.rmSync(source);
}

try {
  fs.cpSync('dist/client', inside('client'), { recursive: true });
  fs.copyFileSync('LICENSE', inside('LICENSE'));
  const manifest = {
    name: 'signoff-client',
    version,
    description: 'Lets an agent ask a Signoff server before it runs a tool',
    license,
    type: 'module',
    engines,
    exports: { types: './client/index.d.ts', default: './client/index.js' },
  };
  fs.writeFileSync(inside('package.json'), JSON.stringify(manifest, null, 2));
  spellOutWireTypes();
  const destination = path.resolve(process.argv[2] ?? '.');
  execFileSync('npm', ['pack', '--loglevel=error', '--pack-destination', destination], {
    cwd: folder,
    stdio: 'inherit',
  });
} finally {
  fs.rmSync(folder, { recursive: true });
}
