import { z } from 'zod';

// A strict subset of Adaptive Cards 1.5. Teams ignores a misspelt property; this refuses it.
const spacing = z.enum(['None', 'Small', 'Default', 'Medium', 'Large', 'ExtraLarge', 'Padding']);
const element = { id: z.string().optional(), spacing: spacing.optional(), separator: z.boolean().optional() };
const font = {
  color: z.enum(['Default', 'Dark', 'Light', 'Accent', 'Good', 'Warning', 'Attention']).optional(),
  fontType: z.enum(['Default', 'Monospace']).optional(),
  isSubtle: z.boolean().optional(),
  size: z.enum(['Small', 'Default', 'Medium', 'Large', 'ExtraLarge']).optional(),
  weight: z.enum(['Lighter', 'Default', 'Bolder']).optional(),
};
const button = { title: z.string().min(1), style: z.enum(['default', 'positive', 'destructive']).optional() };
const submission = {
  ...button,
  data: z.record(z.string(), z.unknown()).optional(),
  associatedInputs: z.enum(['auto', 'none']).optional(),
};
const input = {
  ...element,
  id: z.string().min(1),
  label: z.string().optional(),
  value: z.string().optional(),
};

const submit = z.strictObject({ type: z.literal('Action.Submit'), ...submission });
const execute = z.strictObject({
  type: z.literal('Action.Execute'),
  verb: z.string().optional(),
  fallback: submit.optional(),
  ...submission,
});

const action = z.discriminatedUnion('type', [
  execute,
  submit,
  z.strictObject({ type: z.literal('Action.OpenUrl'), url: z.string(), ...button }),
]);
const MOST_VISIBLE_ACTIONS = 6;
export const MOST_REFRESHED = 60;
const actions = z.array(action).max(MOST_VISIBLE_ACTIONS);
const choiceSet = z.strictObject({
  type: z.literal('Input.ChoiceSet'),
  placeholder: z.string().optional(),
  isRequired: z.boolean().optional(),
  errorMessage: z.string().optional(),
  choices: z.array(z.strictObject({ title: z.string(), value: z.string() })).min(1),
  ...input,
});
const showCard = z.strictObject({
  type: z.literal('Action.ShowCard'),
  card: z.strictObject({ type: z.literal('AdaptiveCard'), body: z.array(choiceSet).optional(), actions }),
  ...button,
});

const run = z.strictObject({
  type: z.literal('TextRun'),
  text: z.string().min(1),
  highlight: z.boolean().optional(),
  ...font,
});

const leaves = [
  z.strictObject({
    type: z.literal('TextBlock'),
    text: z.string(),
    wrap: z.boolean().optional(),
    ...element,
    ...font,
  }),
  z.strictObject({
    type: z.literal('RichTextBlock'),
    inlines: z.array(run).min(1),
    ...element,
  }),
  z.strictObject({
    type: z.literal('FactSet'),
    facts: z.array(z.strictObject({ title: z.string(), value: z.string() })),
    ...element,
  }),
  z.strictObject({ type: z.literal('ActionSet'), actions: actions.min(1), ...element }),
  z.strictObject({ type: z.literal('Input.Text'), isMultiline: z.boolean().optional(), ...input }),
  choiceSet,
] as const;
const items = z.array(z.discriminatedUnion('type', leaves));

const block = z.discriminatedUnion('type', [
  ...leaves,
  z.strictObject({
    type: z.literal('Container'),
    style: z.enum(['default', 'emphasis', 'good', 'attention', 'warning', 'accent']).optional(),
    items,
    ...element,
  }),
  z.strictObject({
    type: z.literal('ColumnSet'),
    columns: z.array(
      z.strictObject({ type: z.literal('Column'), width: z.union([z.number(), z.string()]), items }),
    ),
    ...element,
  }),
]);

const mention = z.strictObject({
  type: z.literal('mention'),
  text: z.string().regex(/^<at>.+<\/at>$/),
  mentioned: z.strictObject({ id: z.string().min(1), name: z.string() }),
});

export const cardSchema = z
  .strictObject({
    type: z.literal('AdaptiveCard'),
    speak: z.string().optional(),
    $schema: z.string().optional(),
    version: z.enum(['1.4', '1.5']),
    body: z.array(block),
    actions: z
      .array(z.union([action, showCard]))
      .max(MOST_VISIBLE_ACTIONS)
      .optional(),
    refresh: z
      .strictObject({
        action: execute,
        userIds: z.array(z.string().startsWith('29:')).max(MOST_REFRESHED).optional(),
      })
      .optional(),
    msteams: z
      .strictObject({ width: z.literal('Full').optional(), entities: z.array(mention).optional() })
      .optional(),
  })
  .superRefine((card, context) => {
    const all = leavesOf(card.body);
    const ids = all.flatMap((leaf) => leaf.id ?? []);
    if (new Set(ids).size < ids.length) context.addIssue('Two elements have the same id');
    for (const { text } of card.msteams?.entities ?? []) {
      if (!all.some((leaf) => leaf.type === 'TextBlock' && leaf.text.includes(text))) {
        context.addIssue('A mention entity has no matching text in a TextBlock');
      }
    }
  });

export type Action = z.infer<typeof action>;
export type Block = z.infer<typeof block>;
export type Leaf = z.infer<typeof items>[number];
export type Card = z.infer<typeof cardSchema>;

export function leavesOf(blocks: Block[]): Leaf[] {
  return blocks.flatMap((each) => {
    if (each.type === 'Container') return each.items;
    return each.type === 'ColumnSet' ? each.columns.flatMap((column) => column.items) : [each];
  });
}

export const CARD_TYPE = 'application/vnd.microsoft.card.adaptive';

export const attachmentSchema = z.strictObject({ contentType: z.literal(CARD_TYPE), content: cardSchema });

/** Teams counts a message in UTF-16. */
export const isTooBig = (json: string) => json.length * 2 > 100 * 1024;
