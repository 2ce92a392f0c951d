import { findNodeAtLocation, type JSONPath, type ParseError, parse, parseTree } from 'jsonc-parser';
import { z } from 'zod';
import type { Input } from '../hosts.ts';
import { isSame } from '../open-calls.ts';
import { isOurs } from './entries.ts';
import { isReadOnly, readText, replaceFile } from './files.ts';
import { repeatedKeys, without, withValue } from './json-text.ts';

const group = z.object({ matcher: z.string().nullish(), hooks: z.array(z.record(z.string(), z.unknown())) });

interface Found {
  at: JSONPath;
  entry: Input;
  command: string;
  coversAll: boolean;
}

/**
 * A host's settings, edited in place so that all else stays, comments included. No other hook changes its
 * position either, because Codex trusts a hook by its position.
 */
export class SettingsFile {
  /** It began with a byte order mark, with which neither Codex nor Gemini can read it. */
  readonly #isMarked: boolean;
  #text: string;
  #hasChanged = false;

  constructor(
    readonly file: string,
    private readonly host: string,
  ) {
    const text = readText(file);
    this.#isMarked = text.startsWith('\uFEFF');
    this.#text = text.trim() ? text.slice(this.#isMarked ? 1 : 0) : '{}\n';
  }

  /** This hook's entries for an event, wherever they stand. */
  find(event: string): Found[] {
    return this.#groupsOf(event).flatMap((unread, index) => {
      const { matcher, hooks = [] } = group.safeParse(unread).data ?? {};
      const coversAll = ['', '*', '.*'].includes(matcher ?? '');
      return hooks.flatMap((entry, place) =>
        isOurs(entry.command, this.host)
          ? { at: ['hooks', event, index, 'hooks', place], entry, command: entry.command, coversAll }
          : [],
      );
    });
  }

  /** Makes `entry` this hook's only one for the event. Without it, none is left. */
  put(event: string, entry?: Input): void {
    if (entry && this.#isMarked) this.#hasChanged = true;
    const found = this.find(event);
    const kept = entry && found.find(({ coversAll }) => coversAll);
    if (kept && !isSame(kept.entry, entry)) this.#edit(kept.at, entry);
    for (const one of found.reverse()) if (one !== kept) this.#remove(one.at);
    const isEmptied = () =>
      found.length > 0 && group.safeParse(this.#groupsOf(event).at(-1)).data?.hooks.length === 0;
    while (isEmptied()) this.#remove(['hooks', event, this.#groupsOf(event).length - 1]);
    if (entry && !kept) this.#edit(['hooks', event, -1], { hooks: [entry] });
    else if (found.length > 0 && this.#groupsOf(event).length === 0) this.#remove(['hooks', event]);
  }

  /** Whether there was anything to write. */
  save(): boolean {
    if (!this.#hasChanged) return false;
    this.#read();
    if (isReadOnly(this.file))
      throw new Error(
        `${this.file} is read-only, so it was left alone. Make it writable, or change it where it is made: signoff hook ${this.host} --print-settings prints the entries.`,
      );
    replaceFile(this.file, this.#text, 0o600);
    return true;
  }

  #read(): Input {
    const errors: ParseError[] = [];
    const document = parse(this.#text, errors);
    const refusal = (fault: string, { offset }: { offset: number }) =>
      new Error(
        `${this.file} ${fault} at line ${this.#text.slice(0, offset).split('\n').length}, so it was left alone.`,
      );
    if (errors[0]) throw refusal('is not valid JSON', errors[0]);
    const tree = parseTree(this.#text);
    const repeated =
      repeatedKeys(tree).find(({ value }) => value === 'hooks') ??
      repeatedKeys(tree && findNodeAtLocation(tree, ['hooks']))[0];
    if (repeated) throw refusal(`has ${JSON.stringify(repeated.value)} a second time`, repeated);
    const settings = z.object({ hooks: z.record(z.string(), z.unknown()).default({}) }).safeParse(document);
    if (!settings.success) throw new Error(`${this.file} must hold an object, and so must its "hooks".`);
    return settings.data.hooks;
  }

  #groupsOf(event: string): unknown[] {
    const groups = this.#read()[event] ?? [];
    if (!Array.isArray(groups)) throw new Error(`In ${this.file}, hooks.${event} must be a list.`);
    return groups;
  }

  #remove(at: JSONPath): void {
    this.#text = without(this.#text, at);
    this.#hasChanged = true;
  }

  #edit(at: JSONPath, value: unknown): void {
    this.#text = withValue(this.#text, at, value);
    this.#hasChanged = true;
  }
}
