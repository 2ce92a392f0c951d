import type { PlainTextElement, RichTextElement, RichTextText } from '@slack/types';
import { literalLabel } from '../chat/layout/literal.ts';
import { stretchesOf } from '../chat/layout/stretches.ts';
import type { Code, Line, Mention, Span } from '../chat/view.ts';

/** The time comes first, so that it reads on from "at" or "since": at 9:00 AM tomorrow. */
const TIME_FORMAT = '{time} {date_short_pretty}';
/** `chat.update` refuses more than 4,000 characters of top-level text. */
const PREVIEW_CHARACTERS = 3_000;
/** An edit cannot turn unfurling off, so a word joiner keeps an address from being one. */
const LINK = /:(?=\/\/)|\bwww(?=\.)/gi;
/** Markup, of which mrkdwn can escape only a part, and emoji codes. */
const MARKUP = /[*_~`<>&]|:[^\s:]+:/;

export const plain = (text: string, max = Number.POSITIVE_INFINITY): PlainTextElement => ({
  type: 'plain_text',
  text: clip(literalLabel(text), max),
  emoji: false,
});

/** Cuts between characters, never inside a surrogate pair. */
function clip(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Slack reads no markup in rich text, which makes it the one safe place for anything an agent wrote. */
export function richText(line: Line): RichTextElement[] {
  return line.map(richSpan).filter((element) => element.type !== 'text' || element.text !== '');
}

/** Slack has no colours, so the words that a diff changes are bold. */
export function codeText({ text, form }: Code): RichTextText[] {
  if (form !== 'diff') return [{ type: 'text', text }];
  return stretchesOf(text).map(({ text, stressed }) => ({
    type: 'text',
    text,
    ...(stressed && { style: { bold: true } }),
  }));
}

function richSpan(span: Span): RichTextElement {
  if (typeof span === 'string') return { type: 'text', text: span };
  if ('bold' in span) return { type: 'text', text: span.bold, style: { bold: true } };
  if ('code' in span) return { type: 'text', text: span.code, style: { code: true } };
  if ('time' in span) {
    return { type: 'date', timestamp: seconds(span.time), format: TIME_FORMAT, fallback: utc(span.time) };
  }
  const { user, group, name } = span.mention;
  if (isId(user?.slack)) return { type: 'user', user_id: user.slack };
  return isId(group?.slack) ? { type: 'usergroup', usergroup_id: group.slack } : { type: 'text', text: name };
}

/** The line as mrkdwn, if nothing in it could be read as markup. Only mrkdwn can be small and grey. */
export function inertMarkup(line: Line): string | undefined {
  const styled = line.some((span) => typeof span !== 'string' && ('bold' in span || 'code' in span));
  const words = line.map((span) => (token(span) ? '0' : literal(span))).join('');
  return styled || MARKUP.test(words) ? undefined : line.map((span) => token(span) ?? literal(span)).join('');
}

/** Top-level text, for notifications and screen readers. A long one is cut. */
export function previewText(line: Line): string {
  const text = line
    .map((span) => token(span) ?? escapeMarkup(literal(span).replace(LINK, '$&\u2060')))
    .join('');
  // A cut inside a mention or an entity would leave markup open.
  return text.length <= PREVIEW_CHARACTERS
    ? text
    : `${clip(text, PREVIEW_CHARACTERS)
        .slice(0, -1)
        .replace(/<[^>]*$|&\w*$/, '')}…`;
}

function token(span: Span): string | undefined {
  if (typeof span === 'string') return undefined;
  if ('time' in span) return `<!date^${seconds(span.time)}^${TIME_FORMAT}|${utc(span.time)}>`;
  return 'mention' in span ? mentionToken(span.mention) : undefined;
}

function mentionToken({ user, group }: Mention): string | undefined {
  if (isId(user?.slack)) return `<@${user.slack}>`;
  return isId(group?.slack) ? `<!subteam^${group.slack}>` : undefined;
}

function literal(span: Span): string {
  if (typeof span === 'string') return span;
  if ('time' in span) return utc(span.time);
  if ('mention' in span) return span.mention.name;
  return 'bold' in span ? span.bold : span.code;
}

const isId = (id: string | undefined): id is string => /^\w{2,40}$/.test(id ?? '');
const seconds = (ms: number) => Math.floor(ms / 1000);
const utc = (ms: number) => `${new Date(ms).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
const escapeMarkup = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
