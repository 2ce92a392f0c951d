import type { Report } from '../errors.ts';
import type { Config } from '../schema/index.ts';
import { headcount } from './people.ts';
import { checkDistinct, checkNames } from './references.ts';

export function checkAgents(config: Config, report: Report): void {
  checkDistinct(report, { agents: config.agents, credentials: config.credentials });
  for (const [name, agent] of Object.entries(config.agents)) {
    const at = (key: string) => ['agents', name, key];
    if (name.toLowerCase() === 'all')
      report(['agents', name], '"/pause all" means every agent; choose another name');
    checkNames(config, report, at('owner'), 'person', agent.owner);
    checkNames(config, report, at('users'), 'person or group', agent.users);
    if (agent.users && headcount(config, agent.users) === 0) report(at('users'), 'names nobody');
    if (agent.key === undefined && !agent.users)
      report(at('key'), 'is missing; give the agent a key, or name under users who may connect their own');
    checkNames(config, report, at('channel'), 'channel', agent.channel);
    checkNames(config, report, at('channels'), 'channel', agent.channels);
    checkNames(config, report, at('approvers'), 'approver', agent.approvers);
    if (headcount(config, agent.approvers) === 0)
      report(at('approvers'), 'names nobody, so no call could be approved');
    if (agent.deliver === 'both' && !agent.channel) report(at('deliver'), 'both needs a channel');
  }
}
