export type Env = Record<string, string | undefined>;

const REFERENCE = /\$\$\{|\$\{(?:([A-Za-z_]\w*)\})?/g;

/** Replaces each `${NAME}`, once: a value that itself holds `${…}` stays as it is. `$${` writes `${`. */
export function expand(text: string, env: Env): string {
  return text.replace(REFERENCE, (found, name?: string) => {
    if (found === '$${') return '${';
    if (!name) throw new Error('write a variable as ${NAME}, with no default, or write $${ for a plain ${');
    const value = env[name];
    if (typeof value === 'string' && value !== '') return value;
    throw new Error(`the environment variable ${name} is ${value === '' ? 'empty' : 'not set'}`);
  });
}

export const variablesIn = (text: string): string[] =>
  [...text.matchAll(REFERENCE)].flatMap(([, name]) => name ?? []);
