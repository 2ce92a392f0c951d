import type { PartMaker } from '../part.ts';

export const audit: PartMaker = () => ({});
