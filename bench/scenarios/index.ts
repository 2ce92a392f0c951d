import type { Scenario } from '../scenario.ts';
import { ALLOWED } from './allowed.ts';
import { APPROVAL } from './approval.ts';

export const SCENARIOS: Scenario[] = [...APPROVAL, ...ALLOWED];
