import type { PartMaker } from '../part.ts';

export const runner: PartMaker = () => ({});
