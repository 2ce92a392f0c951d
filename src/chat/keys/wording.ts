import type { Written } from '../../audience/written.ts';
import type { Client } from '../../rules/keys/login.ts';
import { present } from '../layout/words.ts';
import type { Block } from '../view.ts';
import { excerpt, type ViewContext } from '../view-context.ts';

/** Who asks for a key, or holds one. It chose its own name, so that stands apart from Signoff's words. */
export function clientFields(context: ViewContext, written: Written<Client>): Block | undefined {
  const client = context.read(written);
  if (!client) return undefined;
  const field = (name: string, value: string, length: number) => ({
    name,
    value: [{ code: excerpt(value, length) }],
  });
  const fields = present(
    field(client.kind === 'app' ? 'App' : 'Computer', client.name, 100),
    client.kind === 'app' && field('Redirects to', client.redirect, 300),
  );
  return { type: 'fields', fields };
}
