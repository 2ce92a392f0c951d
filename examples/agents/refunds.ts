import { z } from 'zod';

/** A sample tool, which knows nothing of Signoff. */
export const refundInput = z.object({ invoice: z.string(), amount: z.number() });
export type Refund = z.infer<typeof refundInput>;

export const refundsMade: Refund[] = [];

export async function createRefund({ invoice, amount }: Refund) {
  refundsMade.push({ invoice, amount });
  return { refunded: amount };
}
