import { parse } from 'dotenv';
import { ConfigError } from './errors.ts';
import { readText } from './text-file.ts';

export function readEnvFile(path: string): Record<string, string> {
  let text: string;
  try {
    text = readText(path);
  } catch (error) {
    throw new ConfigError([`${path} ${(error as Error).message}`]);
  }
  const written = parse(text);
  const problems = slipsIn(text, written).map((slip) => `${path}:${slip}`);
  if (problems.length > 0) throw new ConfigError(problems);
  return written;
}

/** Lines that the parser would skip or cut short without a word. */
function slipsIn(text: string, written: Record<string, string>): string[] {
  const continued = new Set(Object.values(written).flatMap((value) => value.split('\n').slice(1)));
  const seen = new Map<string, string>();
  return text.split('\n').flatMap((line, index) => {
    if (/^\s*(#|$)/.test(line) || continued.has(line) || continued.has(line.replace(/["'`]\s*(#.*)?$/, '')))
      return [];
    const slip = (message: string) => [`${index + 1}:1 ${message}`];
    const [, name, value = ''] = /^\s*(?:export\s+)?([\w.-]+)\s*=\s*(.*)$/.exec(line) ?? [];
    if (!name) return slip('write each setting as NAME=value');
    if (/^[“”‘’]/.test(value)) return slip(`${name}: use straight quotes, not curly ones`);
    if (/^[^\s"'`#]+#/.test(value)) return slip(`${name}: put a value that holds # in quotes`);
    if (/^["']/.test(value) && written[name]?.[0] === value[0])
      return slip(`${name}: the quote is not closed`);
    if (/URL|KEY|TOKEN|SECRET|PASSWORD/.test(name) && /^[^'#]*\$\{/.test(value)) {
      return slip(
        `${name}: variables are not expanded here; write the value out, or put it in single quotes`,
      );
    }
    const earlier = seen.get(name);
    seen.set(name, value);
    return earlier && earlier !== value ? slip(`${name} is set twice; remove one`) : [];
  });
}
