import { compileCondition } from '../../policy/condition.ts';
import { cronProblem, isTimeZone, type Timing } from '../../policy/cron.ts';
import type { Report } from '../errors.ts';
import type { Config } from '../schema/index.ts';
import { EVENT_VARIABLES } from '../schema/triggers.ts';
import { nearest, suggestion } from '../suggest.ts';
import { checkCompiles, checkDistinct, checkNames } from './references.ts';

export function checkTriggers(config: Config, report: Report): void {
  const { schedules, triggers, event_sources } = config;
  checkDistinct(report, { schedules, triggers });
  for (const section of ['schedules', 'triggers'] as const) {
    for (const [name, { agent, owner, channel }] of Object.entries(config[section])) {
      checkNames(config, report, [section, name, 'agent'], 'agent', agent);
      checkNames(config, report, [section, name, 'owner'], 'person', owner);
      const { channel: main, channels, key, users } = config.agents[agent] ?? {};
      if (users && key === undefined)
        report(
          [section, name, 'agent'],
          `${agent} has only personal keys, and none of them could take this work; give it a key`,
        );
      if (channel && channels && channel !== main && !channels.includes(channel))
        report([section, name, 'channel'], `is not a channel of ${agent}; add it to the agent's channels:`);
    }
  }
  for (const [name, schedule] of Object.entries(schedules)) {
    for (const [key, problem] of timingProblems(schedule)) report(['schedules', name, key], problem);
  }
  for (const [name, { id, version }] of Object.entries(event_sources)) {
    if (version && !id)
      report(
        ['event_sources', name, 'version'],
        'needs id too, since each edit comes as an event of its own',
      );
  }
  for (const [name, { source, when }] of Object.entries(triggers)) {
    if (!Object.hasOwn(event_sources, source)) {
      const help = suggestion(source, Object.keys(event_sources)) || '; add it under event_sources:';
      report(['triggers', name, 'source'], `no event source is called "${source}"${help}`);
    }
    if (when)
      checkCompiles(report, ['triggers', name, 'when'], () => compileCondition(when, EVENT_VARIABLES));
  }
}

export function* timingProblems({ cron, timezone }: Timing): Generator<[key: string, problem: string]> {
  const problem = cronProblem(cron);
  if (problem) yield ['cron', problem];
  if (isTimeZone(timezone)) return;
  const zones = Intl.supportedValuesOf('timeZone');
  const meant =
    nearest(timezone, zones) ?? zones.find((zone) => nearest(timezone, zone.split('/').slice(-1)));
  const help = meant ? `did you mean "${meant}"?` : 'write UTC, or a name such as Europe/Berlin';
  yield ['timezone', `is not a time zone; ${help}`];
}
