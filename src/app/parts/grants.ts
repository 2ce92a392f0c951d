import type { PartMaker } from '../part.ts';

export const grants: PartMaker = () => ({});
