import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';

/** The folders of src/, highest first. Imports point down, never up or sideways. */
const LAYERS = [
  ['cli'],
  ['playground'],
  ['app'],
  ['api', 'mcp', 'slack', 'teams', 'client', 'report'],
  ['chat', 'runner', 'worker'],
  ['operations'],
  ['store', 'network'],
  ['rules'],
  ['config'],
  ['policy', 'audience'],
  ['wire'],
];

/** The only places that may use each library. */
const LIBRARIES: [RegExp, string[]][] = [
  [/^(fastify|@fastify\/)/, ['api/', 'mcp/']],
  [/^@modelcontextprotocol\//, ['mcp/']],
  [/^@node-oauth\//, ['mcp/oauth/']],
  [/^@slack\//, ['slack/']],
  [/^(botbuilder|botframework-)/, ['teams/adapter.ts']],
  [/^drizzle-orm/, ['store/']],
  [/^(postgres$|@electric-sql\/)/, ['store/database/']],
];

const SIMULATORS = ['playground/slack/', 'playground/teams/'];
const PURE_BUILTINS = ['node:crypto', 'node:util'];
const IO_LIBRARIES = /^(undici|ws|pino|dotenv)(\/|$)/;
const MAX_LINES = 400;

/** Static, type-only, bare and dynamic imports, and re-exports. */
const IMPORT = /(?:^(?:import|export)\b[^;'"`=]*?\bfrom\s*|^import\s*|\bimport\(\s*)'([^']+)'/gm;

const root = fileURLToPath(new URL('../src', import.meta.url));
const sources = fs
  .readdirSync(root, { recursive: true, encoding: 'utf8' })
  .filter((file) => /\.[jt]s$/.test(file))
  .map((file) => ({
    file: file.replaceAll(path.sep, '/'),
    text: fs.readFileSync(path.join(root, file), 'utf8'),
  }));

/** A `target` is a package's name, or if `local` a path from src/. */
function importsOf({ file, text }) {
  return [...text.matchAll(IMPORT)].map(([, specifier]) => {
    const local = specifier.startsWith('.');
    return { file, local, target: local ? path.posix.join(path.posix.dirname(file), specifier) : specifier };
  });
}

const imports = sources.flatMap(importsOf);
const folderOf = (file) => file.split('/')[0];
const layerOf = (file) => LAYERS.findIndex((folders) => folders.includes(folderOf(file)));
const offenders = (offends) => imports.filter(offends).map(({ file, target }) => `${file} imports ${target}`);
const leavesFolder = ({ file, local, target }) =>
  local && folderOf(target) !== folderOf(file) && target !== '../package.json';

it('reads every form of import', () => {
  const text = `import type {\n  A,\n} from '../a.ts';\nexport * from './b.ts';\nimport 'c';\nawait import('d');`;
  const targets = importsOf({ file: 'x/y.ts', text }).map(({ target }) => target);
  expect(targets).toEqual(['a.ts', 'x/b.ts', 'c', 'd']);
  expect(imports.length).toBeGreaterThan(sources.length);
});

it('has every source file in a layer', () => {
  expect(sources.map(({ file }) => file).filter((file) => layerOf(file) < 0)).toEqual([]);
});

it('imports only from lower layers', () => {
  expect(offenders((each) => leavesFolder(each) && layerOf(each.target) <= layerOf(each.file))).toEqual([]);
});

it.each(LIBRARIES)('uses %s only in %j', (library, places) => {
  const outside = (file) => !places.some((place) => file.startsWith(place));
  expect(offenders(({ file, local, target }) => !local && library.test(target) && outside(file))).toEqual([]);
});

it.each(SIMULATORS)('keeps product code out of the simulator in %s', (folder) => {
  expect(
    offenders(({ file, local, target }) => file.startsWith(folder) && local && !target.startsWith(folder)),
  ).toEqual([]);
});

it('gives the client nothing but the wire contract', () => {
  expect(
    offenders(
      (each) => folderOf(each.file) === 'client' && leavesFolder(each) && folderOf(each.target) !== 'wire',
    ),
  ).toEqual([]);
});

it('lets the server go out only through network/', () => {
  const goesOut = /(?<![\w.]|async )fetch\(|new (Agent|Pool|WebSocket)\(/;
  const others = ['network', 'client', 'cli', 'playground'];
  const runsInBrowser = 'mcp/oauth/pages.ts';
  const bypassing = sources.filter(
    ({ file, text }) => !others.includes(folderOf(file)) && file !== runsInBrowser && goesOut.test(text),
  );
  expect(bypassing.map(({ file }) => file)).toEqual([]);
});

it('keeps chat away from the store', () => {
  expect(offenders(({ file, target }) => folderOf(file) === 'chat' && folderOf(target) === 'store')).toEqual(
    [],
  );
});

it('writes changes only in commit, and in a restore, while nothing else may write', () => {
  const writes = /\.transaction\(|\bwriteChanges\(|\bwriteBatch\(|\bstore\.write\(/;
  // The Teams edge has a small store of its own, and cannot import the other.
  const writers = sources.filter(
    ({ file, text }) => !['store', 'teams'].includes(folderOf(file)) && writes.test(text),
  );
  expect(writers.map(({ file }) => file).sort()).toEqual([
    'operations/backup/back-up.ts',
    'operations/backup/lineage-watch.ts',
    'operations/backup/restore.ts',
    'operations/backup/void.ts',
    'operations/commit/commit.ts',
  ]);
});

it('keeps I/O out of the rules', () => {
  const doesIo = (target) =>
    isBuiltin(target) ? !PURE_BUILTINS.includes(target) : IO_LIBRARIES.test(target);
  expect(offenders(({ file, target }) => folderOf(file) === 'rules' && doesIo(target))).toEqual([]);
});

it(`has no source file over ${MAX_LINES} lines`, () => {
  const long = sources.filter(({ text }) => text.trimEnd().split('\n').length > MAX_LINES);
  expect(long.map(({ file }) => file)).toEqual([]);
});
