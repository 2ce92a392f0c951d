import type { KitBlock, KitView } from './block-kit.ts';
import { asLabel, Reading } from './reading.ts';

export interface Content {
  kind: 'message' | 'ephemeral' | 'modal' | 'home';
  /** A message's `ts`, or a view's id. */
  id: string;
  conversation?: string;
  /** The only person who sees it, unless it is a message. */
  user?: string;
  /** The `ts` of the message under which it is. */
  thread?: string;
  /** It is in a thread, and was also sent to the channel. */
  broadcast?: boolean;
  blocks: KitBlock[];
  /** A message's top-level text, and how Slack was told to parse it. */
  fallback?: { text: string; format: boolean; autolink: boolean; names: boolean };
  unfurls?: boolean;
  metadata?: { event_type: string; event_payload: unknown };
  view?: KitView;
  edits: number;
}

/** One state of a message, modal or Home tab. It never changes, so an old one is a stale screen. */
export class Surface {
  readonly kind: Content['kind'];
  readonly id: string;
  readonly conversation: string | undefined;
  readonly blocks: KitBlock[];

  constructor(
    readonly content: Content,
    private readonly nameOf: (id: string) => string,
  ) {
    this.kind = content.kind;
    this.id = content.id;
    this.conversation = content.conversation;
    this.blocks = content.blocks;
  }

  /** All of it as plain text, with buttons as `[Label]`. */
  get text(): string {
    return this.blocks.length > 0 || this.content.view ? this.read().text.trimEnd() : this.preview;
  }

  get passages(): Reading['passages'] {
    return this.read().passages;
  }

  /** What a notification shows. */
  get preview(): string {
    const { fallback } = this.content;
    return fallback ? new Reading(this.nameOf).markup(fallback.text, fallback) : '';
  }

  /** What Slack would act on, in the blocks and the top-level text. */
  get live() {
    const reading = this.read();
    const { fallback, unfurls } = this.content;
    if (fallback) reading.markup(fallback.text, fallback);
    const { mentions, links, formatting } = reading;
    return { mentions: [...new Set(mentions)], links, formatting, unfurls: unfurls ? links : [] };
  }

  /** A modal's submit button comes last, with the view's `private_metadata` as its value. */
  get buttons(): { label: string; value?: string; style?: string; actionId?: string; submits?: true }[] {
    const inBlocks = this.blocks
      .flatMap((block) => (block.type === 'actions' ? block.elements : []))
      .map(({ text, value, style, action_id }) => ({ label: text.text, value, style, actionId: action_id }));
    const { view } = this.content;
    if (view?.type !== 'modal' || !view.submit) return inBlocks;
    return [...inBlocks, { label: view.submit.text, value: view.private_metadata, submits: true }];
  }

  get inputs() {
    return this.blocks
      .filter((block) => block.type === 'input')
      .map(({ block_id, label, element }) => ({
        id: element.action_id,
        blockId: block_id ?? element.action_id,
        label: asLabel(label.text),
        ...(element.type === 'static_select'
          ? {
              initial: element.initial_option?.value,
              options: element.options,
              titles: element.options.map(({ text }) => asLabel(text.text)),
            }
          : { initial: element.initial_value, options: undefined }),
      }));
  }

  private read(): Reading {
    const reading = new Reading(this.nameOf);
    const modal = this.content.view?.type === 'modal' ? this.content.view : undefined;
    reading.line(modal?.title);
    for (const block of this.blocks) reading.block(block);
    if (modal?.submit) reading.add(`[${asLabel(modal.submit.text)}]`);
    return reading;
  }
}
