import type { Report } from '../errors.ts';
import { placeholdersIn } from '../placeholders.ts';
import type { Config } from '../schema/index.ts';
import { checkHeaderNames } from './http.ts';
import { checkDistinct, checkNames } from './references.ts';

const PROTOCOL_HEADERS = /^(accept|content-type|last-event-id|mcp-.*)$/i;

export function checkMcp(config: Config, report: Report): void {
  checkDistinct(report, { mcp_servers: config.mcp_servers });
  for (const [name, server] of Object.entries(config.mcp_servers)) {
    const at = (...keys: string[]) => ['mcp_servers', name, ...keys];
    const { command, url, credential, credential_env } = server;
    checkNames(config, report, at('credential'), 'credential', credential);
    if (name.includes('.'))
      report(at(), 'must have no dot in its name, since its tools are named SERVER.TOOL');
    if (name.toLowerCase() === 'signoff')
      report(at(), 'needs another name: signoff.* are Signoff’s own tools');
    if (!command === !url) report(at(), 'needs either command or url');
    if (url) {
      for (const key of ['args', 'env', 'credential_env'] as const)
        if (Object.keys(server[key] ?? {}).length > 0) report(at(key), 'goes with command, not with url');
    }
    if (command && server.headers) report(at('headers'), 'goes with url, not with command');
    checkHeaderNames(report, at(), server.headers ?? {}, PROTOCOL_HEADERS);
    for (const [header, template] of Object.entries(server.headers ?? {})) {
      if (placeholdersIn(template).some((one) => one !== 'credential' || !credential))
        report(
          at('headers', header),
          'the only placeholder here is {credential}, for a server that names one',
        );
    }
    if (credential_env && !credential) report(at('credential_env'), 'needs a credential to put in it');
    const source = config.credentials[credential ?? ''];
    if (command && source && !source.env && !credential_env)
      report(
        at('credential'),
        'has no env, so add credential_env: the variable in which the program gets it',
      );

    for (const [tool, settings] of Object.entries(config.tools)) {
      if (tool.startsWith(`${name}.`) && !settings.schema && settings.credential)
        report(['tools', tool, 'credential'], `belongs on the server: move it to mcp_servers.${name}`);
    }
  }
}
