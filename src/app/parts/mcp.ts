import type { PartMaker } from '../part.ts';

export const mcp: PartMaker = () => ({});
