import { writeFileSync } from 'node:fs';
import { starterEnv } from '../src/cli/starter.ts';
import { editorSchema } from '../src/config/editor-schema.ts';

writeFileSync('signoff.schema.json', editorSchema());
writeFileSync(
  '.env.example',
  starterEnv(() => ''),
);
