import type { Feature } from '../feature.ts';

export const triggers: Feature = {};
