import type { PlatformName } from '../config/schema/people.ts';

/**
 * What a person sees, with nothing of Slack or Teams in it. Every string is literal text: a renderer
 * must keep it from becoming a mention, a link, Markdown or a template, and must show all of it.
 */
export interface View {
  title: string;
  /** For notifications and screen readers. Defaults to the title. */
  preview?: Line;
  blocks: Block[];
  /** A dialog's main button. A dialog with inputs always has one. */
  submit?: Button;
  /** Shows this view again. It is drawn only where a button that decides must step aside: see `double-taps.ts`. */
  refresh?: Button;
}

export type Block =
  | { type: 'text'; line: Line; subtle?: boolean }
  | { type: 'fields'; fields: Field[] }
  | Code
  | { type: 'buttons'; buttons: Button[] }
  | { type: 'divider' }
  | Input;

export interface Code {
  type: 'code';
  caption?: string;
  text: string;
  /** Set where the text is a rendering of a value. A renderer may colour a diff by its marks. */
  form?: 'diff' | 'table' | 'bytes';
}

export type Line = Span[];

export type Span =
  | string
  | { bold: string }
  | { code: string }
  /** Milliseconds since 1970, shown in the reader's time zone. */
  | { time: number }
  | { mention: Mention };

type PlatformIds = Partial<Record<PlatformName, string>>;

/** Notifies its target where the platform has an id for it, and is plain `name` elsewhere. */
export interface Mention {
  name: string;
  user?: PlatformIds;
  group?: PlatformIds;
}

export interface Field {
  name: string;
  value: Line;
}

export interface Button {
  label: string;
  /** Signed and opaque, at most 1,500 ASCII characters. It comes back in `Press.action`. */
  action: string;
  style?: 'primary' | 'danger';
  opensDialog?: boolean;
  /** A press changes something. Set by `double-taps.ts`, so that a renderer can keep it apart from the others. */
  decides?: boolean;
}

/** Only in dialogs. Whatever a platform enforces, the handler checks what comes back. */
export interface Input {
  type: 'input';
  /** Letters, digits and underscores. */
  id: string;
  label: string;
  hint?: string;
  /** At most 3,000 characters. */
  initial?: string;
  multiline?: boolean;
  /** Slack labels any other input as optional. */
  required?: boolean;
  choices?: { label: string; value: string }[];
}

/** What a view may hold, so that it fits both platforms. Text counts by `weigh`, and a field as a block. */
export const ROOM = {
  message: { weight: 5_000, blocks: 40 },
  dialog: { weight: 12_000, blocks: 80 },
} as const;
