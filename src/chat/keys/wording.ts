import type { Written } from '../../audience/written.ts';
import { userOf } from '../../config/agent-names.ts';
import type { Client } from '../../rules/keys/login.ts';
import { present } from '../layout/words.ts';
import type { Block, Line } from '../view.ts';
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

/** Follows the name of a person's own agent, where that has only their id. */
export function whoseAgent(context: ViewContext, agent: string): Line {
  const user = userOf(agent);
  return user === undefined || context.rulebook.directory.isNamed(user)
    ? []
    : [' (', ...context.mentions([user]), ')'];
}
