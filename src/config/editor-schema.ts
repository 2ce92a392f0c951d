import { subschemas } from '../policy/subschemas.ts';
import { outline } from './outline.ts';

/** The text of `signoff.schema.json`, with which editors complete and check `signoff.yaml`. */
export function editorSchema(): string {
  const schema = structuredClone(outline());
  for (const [part] of subschemas(schema)) {
    // An editor sees the file before its variables are expanded.
    if (part.pattern && !part.deferred) part.pattern = `${part.pattern}|\\$\\{`;
    delete part.deferred;
  }
  return `${JSON.stringify({ title: 'signoff.yaml', ...schema }, null, 2)}\n`;
}
