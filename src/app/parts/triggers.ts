import type { PartMaker } from '../part.ts';

export const triggers: PartMaker = () => ({});
