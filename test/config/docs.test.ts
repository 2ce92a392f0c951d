import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseDocument, stringify } from 'yaml';
import { starterEnv } from '../../src/cli/starter.ts';
import { editorSchema } from '../../src/config/editor-schema.ts';
import { variablesIn } from '../../src/config/expand.ts';
import { keysAt } from '../../src/config/outline.ts';
import { compileSchema } from '../../src/policy/schema.ts';
import { base, merged, problems } from './support.ts';

const read = (path) => readFileSync(path, 'utf8');
const pages = ['README.md', ...readdirSync('docs', { recursive: true }).map((name) => `docs/${name}`)].filter(
  (path) => path.endsWith('.md') && existsSync(path),
);

/** YAML that starts with a key of the config's. Other YAML, such as a Compose file, is left alone. */
const samples = pages.flatMap((page) =>
  [...read(page).matchAll(/^( *)```ya?ml\n(.*?)^\1```/gms)]
    .filter(([, , text]) => keysAt([]).includes(/^ *(\w+):/m.exec(text)?.[1]))
    .map(({ 2: text, index, input }) => [`${page}:${input.slice(0, index).split('\n').length}`, text]),
);

test.each(samples)('the sample at %s loads, and suits the editor schema', (_, text) => {
  const document = parseDocument(text);
  expect(document.errors).toEqual([]);
  const sample = document.toJS();
  const whole = sample.people && sample.agents && sample.tools;
  const config = whole ? sample : merged(base(), sample);
  const env = Object.fromEntries(
    variablesIn(text).map((name) => [name, `whsec_${btoa(`a sample value of ${name} for the manual`)}`]),
  );
  const paths = Object.values(config.tools).flatMap(({ schema }) =>
    typeof schema === 'string' ? schema : [],
  );
  const files = Object.fromEntries(paths.map((path) => [path, '{"type": "object"}']));
  expect(problems(whole ? text : stringify(config), { env, files })).toEqual([]);
  expect(compileSchema(JSON.parse(editorSchema()), 'signoff.yaml')(config)).toEqual([]);
});

test('the editor schema refuses a misspelt key', () => {
  expect(
    compileSchema(JSON.parse(editorSchema()), 'signoff.yaml')({ people: { ana: { slak: 'U1' } } }),
  ).toMatchObject([{ path: '/args/people/ana/slak' }]);
});

test('the generated files are current: if not, `npm run generate`', () => {
  expect(read('signoff.schema.json')).toBe(editorSchema());
  expect(read('.env.example')).toBe(starterEnv(() => ''));
});

test('every setting in the environment is in .env.example and the manual', () => {
  const names = read('src/config/settings.ts').match(/(?<=')(?:[A-Z]+_[A-Z_]+|HOST|PORT)(?=')/g);
  for (const path of ['.env.example', 'docs/config.md']) {
    expect(names.filter((name) => !read(path).includes(name))).toEqual([]);
  }
});
