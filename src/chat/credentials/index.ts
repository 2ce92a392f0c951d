import type { Feature } from '../feature.ts';

export const credentials: Feature = {};
