import { isObject } from '../../policy/subschemas.ts';
import type { Report } from '../errors.ts';
import type { Config } from '../schema/index.ts';
import { triggerKeys } from '../schema/triggers.ts';
import { checkDistinct, checkNames } from './references.ts';

export function checkTriggers(config: Config, report: Report): void {
  const sections = Object.entries(config).flatMap(([key, section]) =>
    key in triggerKeys && isObject(section) ? [[key, section] as const] : [],
  );
  checkDistinct(report, Object.fromEntries(sections));
  for (const [key, section] of sections) {
    for (const [name, trigger] of Object.entries(section)) {
      if (isObject(trigger)) checkNames(config, report, [key, name, 'agent'], 'agent', String(trigger.agent));
    }
  }
}
