import { z } from 'zod';
import { attachmentSchema, CARD_TYPE, type Card, cardSchema, isTooBig } from './card-schema.ts';
import { asLabel } from './clients.ts';
import { readCard } from './reading.ts';
import type { Delivery } from './sender.ts';

/** What the bot's answer to an invoke shows to the person who pressed. */
export interface Shown {
  /** A short text: a toast, or all that a dialog has to say. */
  notice?: string;
  card?: Card;
  /** Set when Teams would show its own error: no answer in five seconds, or an invalid one. */
  error?: string;
}

const executeAnswer = z.discriminatedUnion('type', [
  z
    .strictObject({
      statusCode: z.literal(200),
      type: z.literal('application/vnd.microsoft.activity.message'),
      // The client is to display it, and nothing says what it does with none.
      value: z.string().min(1),
    })
    .transform(({ value }): Shown => ({ notice: asLabel(value) })),
  z
    .strictObject({ statusCode: z.literal(200), type: z.literal(CARD_TYPE), value: cardSchema })
    .transform(({ value }): Shown => ({ card: value })),
]);

const size = z.union([z.number(), z.enum(['small', 'medium', 'large'])]).optional();

const dialogAnswer = z
  .strictObject({
    task: z.discriminatedUnion('type', [
      z.strictObject({ type: z.literal('message'), value: z.string().min(1) }),
      z.strictObject({
        type: z.literal('continue'),
        value: z.strictObject({
          title: z.string().optional(),
          width: size,
          height: size,
          card: attachmentSchema,
        }),
      }),
    ]),
  })
  .transform(({ task }): Shown => {
    // iOS is reported to close the dialog and show no message.
    if (task.type === 'message') return {};
    const card = task.value.card.content;
    const { text, passages, buttons } = readCard(card);
    return { card, ...(passages.length === 1 && buttons.length === 0 && { notice: text }) };
  });

export function readAnswer({ status, body, activity }: Delivery): Shown {
  if (status !== 200) return { error: status ? `The bot answered ${status}` : 'Unable to reach app' };
  if (!body && activity.name === 'task/submit') return {};
  if (isTooBig(body)) return { error: 'The answer is too big' };
  try {
    return (activity.name === 'adaptiveCard/action' ? executeAnswer : dialogAnswer).parse(JSON.parse(body));
  } catch (error) {
    return { error: error instanceof z.ZodError ? z.prettifyError(error) : 'The answer is not JSON' };
  }
}
