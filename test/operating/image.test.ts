import fs from 'node:fs';
import { expect, test } from 'vitest';

const linesOf = (name) => fs.readFileSync(new URL(`../../${name}`, import.meta.url), 'utf8').split('\n');
const { files } = JSON.parse(linesOf('package.json').join(''));

test.each(files)('the image has %s, as the package does', (entry) => {
  expect(linesOf('Dockerfile')).toContain(`COPY --from=build /app/${entry} ${entry}`);
  // The build makes dist. All else has to be let into its context.
  if (entry !== 'dist') expect(linesOf('.dockerignore')).toContain(`!${entry.split('/')[0]}`);
});
