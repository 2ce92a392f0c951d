import type { Feature } from '../feature.ts';

export const grants: Feature = {};
