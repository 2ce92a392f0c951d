import { z } from 'zod';

/** Slack's answer `ok: false`, with its error code. */
export class Refusal extends Error {
  constructor(
    readonly code: string,
    readonly detail?: string,
  ) {
    super(code);
  }
}

const chars = (max: number) => z.string().min(1).max(max);
const id = chars(255).optional();
const flag = z.boolean().optional();
const kind = <T extends string, S extends z.ZodRawShape>(type: T, shape: S) =>
  z.strictObject({ type: z.literal(type), ...shape });

const plain = (max: number) => kind('plain_text', { text: chars(max), emoji: flag });
const text = (max: number) =>
  z.discriminatedUnion('type', [plain(max), kind('mrkdwn', { text: chars(max), verbatim: flag })]);

const style = z.strictObject({ bold: flag, italic: flag, strike: flag, code: flag }).optional();
const inline = z.discriminatedUnion('type', [
  kind('text', { text: z.string().min(1), style }),
  kind('user', { user_id: z.string().regex(/^[UW]\w+$/) }),
  kind('usergroup', { usergroup_id: z.string().regex(/^S\w+$/) }),
  kind('broadcast', { range: z.enum(['here', 'channel', 'everyone']) }),
  kind('link', { url: chars(3000), text: z.string().optional() }),
  kind('date', { timestamp: z.int(), format: chars(255), fallback: z.string().optional() }),
]);
const paragraph = z.strictObject({
  type: z.enum(['rich_text_section', 'rich_text_preformatted', 'rich_text_quote']),
  elements: z.array(inline).min(1),
});

const button = kind('button', {
  text: plain(75),
  action_id: id,
  value: chars(2000).optional(),
  style: z.enum(['primary', 'danger']).optional(),
});
const option = z.strictObject({ text: plain(75), value: chars(150) });
const control = z.discriminatedUnion('type', [
  kind('plain_text_input', {
    action_id: chars(255),
    initial_value: z.string().max(3000).optional(),
    multiline: flag,
  }),
  kind('static_select', {
    action_id: chars(255),
    options: z.array(option).min(1).max(100),
    initial_option: option.optional(),
  }),
]);

const distinct = (ids: (string | undefined)[]) => {
  const given = ids.filter(Boolean);
  return new Set(given).size === given.length;
};

const block = z.discriminatedUnion('type', [
  kind('header', { block_id: id, text: plain(150) }),
  kind('divider', { block_id: id }),
  kind('section', {
    block_id: id,
    text: text(3000).optional(),
    fields: z.array(text(2000)).min(1).max(10).optional(),
    expand: flag,
  }).refine((section) => section.text ?? section.fields, 'needs text or fields'),
  kind('context', { block_id: id, elements: z.array(text(3000)).min(1).max(10) }),
  kind('rich_text', { block_id: id, elements: z.array(paragraph).min(1) }),
  kind('actions', { block_id: id, elements: z.array(button).min(1).max(25) }).refine(
    ({ elements }) => distinct(elements.map((element) => element.action_id)),
    'repeats an action_id',
  ),
  kind('input', {
    block_id: id,
    label: plain(2000),
    hint: plain(2000).optional(),
    optional: flag,
    element: control,
  }),
]);

const blocks = (max: number) =>
  z
    .array(block)
    .max(max)
    .refine((all) => distinct(all.map((one) => one.block_id)), 'repeats a block_id');

const messageBlocks = blocks(50);
const viewKeys = { blocks: blocks(100), callback_id: id, private_metadata: z.string().max(3000).optional() };
const view = z.discriminatedUnion('type', [
  kind('home', viewKeys),
  kind('modal', {
    ...viewKeys,
    title: plain(24),
    submit: plain(24).optional(),
    close: plain(24).optional(),
  }).refine(
    (modal) => modal.submit ?? modal.blocks.every((one) => one.type !== 'input'),
    'inputs need submit',
  ),
]);

export type KitBlock = z.output<typeof block>;
export type KitInline = z.output<typeof inline>;
export type KitText = z.output<ReturnType<typeof text>>;
export type KitView = z.output<typeof view>;

/** Slack does not document this cap. The lowest refusal on record is at 11,341 characters. */
const MESSAGE_CHARACTERS = 11_000;
const VIEW_BYTES = 250_000;

function parse<T>(schema: z.ZodType<T>, value: unknown, code: string): T {
  const { data, error } = schema.safeParse(value);
  if (error) throw new Refusal(code, z.prettifyError(error));
  return data;
}

function characters(node: unknown): number {
  if (typeof node !== 'object' || node === null) return 0;
  if ('text' in node && typeof node.text === 'string') return node.text.length;
  return Object.values(node).reduce((sum: number, child) => sum + characters(child), 0);
}

export function checkBlocks(value: unknown): KitBlock[] {
  const checked = parse(messageBlocks, value, 'invalid_blocks');
  if (characters(checked) > MESSAGE_CHARACTERS) throw new Refusal('msg_blocks_too_long');
  return checked;
}

export function checkView(value: unknown, type: KitView['type']): KitView {
  const checked = parse(view, value, 'invalid_arguments');
  if (checked.type !== type) throw new Refusal('invalid_arguments', `expected a view of type ${type}`);
  if (Buffer.byteLength(JSON.stringify(checked)) > VIEW_BYTES) throw new Refusal('view_too_large');
  return checked;
}
