import type { Report } from '../errors.ts';
import type { Config } from '../schema/index.ts';
import { checkDistinct, checkNames } from './references.ts';

export function checkMcp(config: Config, report: Report): void {
  checkDistinct(report, { mcp_servers: config.mcp_servers });
  for (const [name, server] of Object.entries(config.mcp_servers)) {
    checkNames(config, report, ['mcp_servers', name, 'credential'], 'credential', server.credential);
    if (!server.command === !server.url) report(['mcp_servers', name], 'needs either command or url');
  }
}
