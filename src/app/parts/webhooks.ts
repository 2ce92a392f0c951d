import type { PartMaker } from '../part.ts';

export const webhooks: PartMaker = () => ({});
