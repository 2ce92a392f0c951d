import type { Feature } from '../feature.ts';

export const memory: Feature = {};
