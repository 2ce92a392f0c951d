import type { PartMaker } from '../part.ts';

export const memory: PartMaker = () => ({});
