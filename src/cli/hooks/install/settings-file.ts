import fs from 'node:fs';
import path from 'node:path';
import {
  applyEdits,
  findNodeAtLocation,
  type JSONPath,
  modify,
  type ParseError,
  parse,
  parseTree,
} from 'jsonc-parser';
import { z } from 'zod';
import { realPath } from '../call.ts';
import type { Input } from '../hosts.ts';
import { isSame } from '../open-calls.ts';
import { isOurs } from './entries.ts';

const group = z.object({ matcher: z.string().nullish(), hooks: z.array(z.record(z.string(), z.unknown())) });

interface Found {
  at: JSONPath;
  entry: Input;
  command: string;
  coversAll: boolean;
}

/** Follows a link, keeps the mode, and leaves the old file if it is cut short. */
export function replaceFile(link: string, text: string, newMode: number): void {
  const file = realPath(link);
  const mode = fs.statSync(file, { throwIfNoEntry: false })?.mode ?? newMode;
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${process.pid}`;
  fs.writeFileSync(draft, text, { mode: 0o600, flag: 'wx' });
  fs.chmodSync(draft, mode);
  fs.renameSync(draft, file);
}

/**
 * A host's settings, edited in place so that all else stays, comments included. No other hook changes its
 * position either, because Codex trusts a hook by its position.
 */
export class SettingsFile {
  readonly #saved: string;
  #text: string;

  constructor(
    readonly file: string,
    private readonly host: string,
  ) {
    const text = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
    this.#saved = text.trim() ? text : '{}\n';
    this.#text = this.#saved;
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
    const found = this.find(event);
    const kept = entry && found.find(({ coversAll }) => coversAll);
    if (kept && !isSame(kept.entry, entry)) this.#edit(kept.at, entry);
    for (const one of found.reverse()) if (one !== kept) this.#remove(one.at);
    const isEmptied = () =>
      found.length > 0 && group.safeParse(this.#groupsOf(event).at(-1)).data?.hooks.length === 0;
    while (isEmptied()) this.#remove(['hooks', event, this.#groupsOf(event).length - 1]);
    if (entry && !kept) this.#edit(['hooks', event, -1], { hooks: [entry] });
    else if (found.length > 0 && this.#groupsOf(event).length === 0) this.#edit(['hooks', event], undefined);
  }

  /** Whether there was anything to write. */
  save(): boolean {
    if (this.#text === this.#saved) return false;
    this.#read();
    replaceFile(this.file, this.#text, 0o600);
    return true;
  }

  #read(): Input {
    const errors: ParseError[] = [];
    const document = parse(this.#text, errors);
    const line = errors[0] && this.#text.slice(0, errors[0].offset).split('\n').length;
    if (line) throw new Error(`${this.file} is not valid JSON at line ${line}, so it was left alone.`);
    const settings = z.object({ hooks: z.record(z.string(), z.unknown()).default({}) }).safeParse(document);
    if (!settings.success) throw new Error(`${this.file} must hold an object, and so must its "hooks".`);
    return settings.data.hooks;
  }

  #groupsOf(event: string): unknown[] {
    const groups = this.#read()[event] ?? [];
    if (!Array.isArray(groups)) throw new Error(`In ${this.file}, hooks.${event} must be a list.`);
    return groups;
  }

  /** `modify` leaves a stray character when it takes the last item from a list that is on one line. */
  #remove(at: JSONPath): void {
    const tree = parseTree(this.#text);
    const item = tree && findNodeAtLocation(tree, at);
    const [before, last] = item?.parent?.children?.slice(-2) ?? [];
    if (before && last && last === item)
      this.#text =
        this.#text.slice(0, before.offset + before.length) + this.#text.slice(last.offset + last.length);
    else this.#edit(at, undefined);
  }

  #edit(at: JSONPath, value: unknown): void {
    const indent = /^[ \t]+/m.exec(this.#saved)?.[0] ?? '  ';
    const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
    this.#text = applyEdits(this.#text, modify(this.#text, at, value, { formattingOptions }));
  }
}
