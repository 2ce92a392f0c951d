import { createHmac, timingSafeEqual } from 'node:crypto';
import type { Audience } from '../audience/audience.ts';
import { visibleProse } from '../audience/visible.ts';
import type { Written } from '../audience/written.ts';
import type { Rulebook } from '../config/rulebook.ts';
import type { Core } from '../operations/core/core.ts';
import { isolated } from './layout/direction.ts';
import { weigh } from './layout/literal.ts';
import type { Button, Line, Span } from './view.ts';

const MOST_MENTIONS = 20;
/** Enough that a short excerpt is not cut for a name such as `__init__.py`. */
const ROOM_FOR_RUNS = 240;

/** Draws views for one audience. */
export class ViewContext {
  /** It has shown `Written` text. */
  showedText = false;
  readonly rulebook: Rulebook;
  readonly now: number;
  readonly #key: string;

  constructor(
    core: Core,
    readonly audience: Audience,
  ) {
    this.rulebook = core.rulebook;
    this.now = core.store.now();
    this.#key = core.setup.signingKey;
  }

  /** What it has shown must be taken down if outsiders come to read the conversation. */
  get needsWatching(): boolean {
    return this.showedText && this.audience.kind === 'shared' && this.audience.readers !== 'outsiders';
  }

  /** The one reader of a private view. */
  get reader(): string | undefined {
    return this.audience.kind === 'person' ? this.audience.person : undefined;
  }

  read<T>(written: Written<T> | undefined): T | undefined {
    const value = written?.shownTo(this.audience);
    if (value !== undefined) this.showedText = true;
    return value;
  }

  /** Whether a secret is masked in what `read` gives. */
  masks<T>(written: Written<T> | undefined): boolean {
    return written?.isMaskedFor(this.audience) ?? false;
  }

  /** Written text, made visible and cut to a length. Never for what someone is to approve. */
  excerpt(written: Written | undefined, length: number): string | undefined {
    const text = this.read(written);
    return text === undefined ? undefined : excerpt(text, length);
  }

  /**
   * Only a button that Signoff drew can be pressed, and one drawn privately only by its reader. That is
   * what keeps an Approve from anyone who was not shown the whole call. Params are refs and config names.
   */
  button(
    label: string,
    [verb, ...params]: [string, ...(string | number)[]],
    look?: Pick<Button, 'style' | 'opensDialog'>,
  ): Button {
    const body = [verb, ...params].map(encodeURIComponent).join(':');
    return { label, action: `${body}:${sign(this.#key, body, this.reader)}`, ...look };
  }

  /** Signoff's own words, with a mention in place of the id of each of these people whom the config does not name. */
  naming(words: string, people: readonly (string | undefined)[]): Line {
    const unnamed = people.filter((person) => person?.includes(':'));
    if (unnamed.length === 0) return [words];
    return words
      .split(/((?:slack|teams):[\w-]+)/)
      .flatMap((part) => (unnamed.includes(part) ? this.mentions([part]) : part || []));
  }

  /** Notifies people and groups by their config names. */
  mentions(names: readonly string[]): Line {
    const { directory } = this.rulebook;
    const everyone = directory.expand(names);
    const spans = everyone.slice(0, MOST_MENTIONS).map((name): Span => {
      const group = directory.userGroupOf(name);
      return {
        mention:
          group?.platform === 'slack'
            ? { name, group: { slack: group.id } }
            : { name, user: directory.idsOf(name) },
      };
    });
    if (everyone.length > MOST_MENTIONS) spans.push(`${everyone.length - MOST_MENTIONS} more`);
    return spans.flatMap((span, index) =>
      index === 0 ? [span] : [index === spans.length - 1 ? ' or ' : ', ', span],
    );
  }
}

/** The verb and params of a button that was drawn for this person, or for anyone. */
export function readButton(
  core: Core,
  action: string,
  person: string,
): [verb: string, ...params: string[]] | undefined {
  const cut = action.lastIndexOf(':');
  const body = action.slice(0, cut);
  const given = Buffer.from(action.slice(cut + 1));
  const signed = [undefined, person].some((reader) => {
    const expected = Buffer.from(sign(core.setup.signingKey, body, reader));
    return given.length === expected.length && timingSafeEqual(given, expected);
  });
  return signed ? (body.split(':').map(decodeURIComponent) as [string, ...string[]]) : undefined;
}

const sign = (key: string, body: string, reader = ''): string =>
  createHmac('sha256', key).update(`${reader}\0${body}`).digest('hex').slice(0, 32);

/** On one line, with invisible characters escaped. */
export function excerpt(text: string, length: number, isCommand = false): string {
  const line = visibleProse(
    text
      .slice(0, 4 * length)
      .toWellFormed()
      .replace(/[ \t\r\n]+/g, ' ')
      .trim(),
  );
  let cut = line.slice(0, length);
  while (weigh(cut) > length + Math.max(length, ROOM_FOR_RUNS)) cut = cut.slice(0, cut.length / 2);
  return isolated(
    cut === line && text.length <= 4 * length ? line : `${cut.replace(/[\uD800-\uDBFF]$/, '')}…`,
    isCommand,
  );
}
