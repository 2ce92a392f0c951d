import { z } from 'zod';
import { name } from './primitives.ts';

export const credential = z.strictObject({
  owner: name,
  env: z.string().optional(),
  file: z.string().optional(),
});

export type Credential = z.output<typeof credential>;
