import { createHash } from 'node:crypto';
import type { HomeView, InputBlock, KnownBlock, ModalView, RichTextBlockElement } from '@slack/types';
import { literalLabel } from '../chat/layout/literal.ts';
import type { Block, Button, Input, Line, View } from '../chat/view.ts';
import { codeText, inertMarkup, plain, previewText, richText } from './text.ts';

const LIMIT = {
  header: 150,
  modalLabel: 24,
  label: 75,
  inputLabel: 2_000,
  context: 3_000,
  buttons: 25,
  options: 100,
  optionValue: 150,
};
const APP_NAME = 'Signoff';

/** Starts the `action_id` of a button that opens a dialog. */
export const OPENS_DIALOG = 'open';

export function renderMessage(view: View) {
  return {
    text: previewText(view.preview ?? [view.title]).trim() || APP_NAME,
    blocks: titledBlocks(view),
    mrkdwn: false,
    parse: 'none' as const,
    unfurl_links: false,
    unfurl_media: false,
  };
}

export function renderHome(view: View): HomeView {
  return { type: 'home', blocks: titledBlocks(view) };
}

export function renderModal({ title, blocks, submit }: View, callbackId: string): ModalView {
  const renderer = new BlockRenderer();
  const inBar = fitsPlain(title, LIMIT.modalLabel);
  const submitKeys = submit && {
    submit: renderer.label(submit.label, LIMIT.modalLabel),
    private_metadata: submit.action,
  };
  return {
    type: 'modal',
    callback_id: callbackId,
    title: plain(inBar ? title : APP_NAME),
    close: plain('Close'),
    ...submitKeys,
    blocks: [...(inBar ? [] : heading(title)), ...renderer.draw(blocks)],
  };
}

/** A view that is one sentence. */
export function noticeView(text: string): View {
  return { title: '', preview: [text], blocks: [{ type: 'text', line: [text] }] };
}

/** Slack may refuse an edit that takes a message's last rich text away, so every state has some. */
function titledBlocks({ title, blocks, submit }: View): KnownBlock[] {
  const body = new BlockRenderer().draw(
    submit ? [...blocks, { type: 'buttons', buttons: [submit] }] : blocks,
  );
  const hasRichText = body.some(({ type }) => type === 'rich_text');
  return [...(hasRichText ? heading(title) : rich(paragraph([{ bold: title || APP_NAME }]))), ...body];
}

function heading(title: string): KnownBlock[] {
  if (fitsPlain(title, LIMIT.header)) return [{ type: 'header', text: plain(title) }];
  return rich(paragraph([{ bold: title }]));
}

/** Slack does not say whether plain text decodes entities, so text that could tell goes in rich text. */
const fitsPlain = (text: string, max: number) => text.length <= max && /^[^<>&\n]+$/.test(text.trim());

function paragraph(line: Line): RichTextBlockElement[] {
  const elements = richText(line);
  return elements.length > 0 ? [{ type: 'rich_text_section', elements }] : [];
}

function rich(elements: RichTextBlockElement[]): KnownBlock[] {
  return elements.length > 0 ? [{ type: 'rich_text', elements }] : [];
}

/** Draws a view's blocks. Whatever a control is too small to show is written out whole at the foot. */
class BlockRenderer {
  private readonly footnotes: string[] = [];
  private revision: string | undefined;

  draw(blocks: Block[]): KnownBlock[] {
    const drawn = blocks.flatMap((block) => this.block(block, blocks));
    return [...drawn, ...rich(paragraph([this.footnotes.join('\n')]))];
  }

  label(text: string, max: number) {
    if (literalLabel(text).length > max) this.footnotes.push(text);
    return plain(text || ' ', max);
  }

  private block(block: Block, all: Block[]): KnownBlock[] {
    switch (block.type) {
      case 'text': {
        const text = block.subtle ? inertMarkup(block.line) : undefined;
        if (!text?.trim() || text.length > LIMIT.context) return rich(paragraph(block.line));
        return [{ type: 'context', elements: [{ type: 'mrkdwn', text, verbatim: true }] }];
      }
      case 'fields': {
        const lines = block.fields.flatMap(
          ({ name, value }): Line => ['\n', { bold: `${name}:` }, ' ', ...value],
        );
        return rich(paragraph(lines.slice(1)));
      }
      case 'code': {
        const caption = paragraph([{ bold: block.caption ?? '' }]);
        if (!block.text) return rich(caption);
        return rich([...caption, { type: 'rich_text_preformatted', elements: codeText(block) }]);
      }
      case 'buttons':
        return this.buttons(block.buttons);
      case 'divider':
        return [{ type: 'divider' }];
      case 'input':
        // Slack keeps what was typed while an input's ids stay the same, which would carry it to the next view.
        this.revision ??= createHash('sha256').update(JSON.stringify(all)).digest('hex').slice(0, 12);
        return [this.input(block, `${this.revision}_${all.indexOf(block)}`)];
    }
  }

  private buttons(buttons: Button[]): KnownBlock[] {
    if (buttons.length === 0) return [];
    const elements = buttons.slice(0, LIMIT.buttons).map(({ label, action, style, opensDialog }, index) => ({
      type: 'button' as const,
      text: this.label(label, LIMIT.label),
      action_id: `${opensDialog ? OPENS_DIALOG : 'press'}_${index}`,
      value: action,
      style,
    }));
    return [{ type: 'actions', elements }, ...this.buttons(buttons.slice(LIMIT.buttons))];
  }

  private input(input: Input, blockId: string): InputBlock {
    return {
      type: 'input',
      block_id: blockId,
      optional: !input.required,
      label: this.label(input.label, LIMIT.inputLabel),
      hint: input.hint ? this.label(input.hint, LIMIT.inputLabel) : undefined,
      element: this.control(input),
    };
  }

  private control({ id, label, initial, multiline, choices = [] }: Input): InputBlock['element'] {
    const selectable = choices.every(({ value }) => value !== '' && value.length <= LIMIT.optionValue);
    if (choices.length > 0 && choices.length <= LIMIT.options && selectable) {
      const options = choices.map(({ label, value }) => ({ text: this.label(label, LIMIT.label), value }));
      const initial_option = options.find(({ value }) => value === initial);
      return { type: 'static_select', action_id: id, options, initial_option };
    }
    if (choices.length > 0) {
      const listed = choices.map(({ label, value }) => (label === value ? value : `${value} (${label})`));
      this.footnotes.push(`${label} takes one of: ${listed.join(', ')}`);
    }
    return { type: 'plain_text_input', action_id: id, initial_value: initial || undefined, multiline };
  }
}
