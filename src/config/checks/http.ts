import type { Report } from '../errors.ts';
import type { Config } from '../schema/index.ts';
import { checkNames } from './references.ts';

export function checkHttp(config: Config, report: Report): void {
  for (const [name, credential] of Object.entries(config.credentials)) {
    checkNames(config, report, ['credentials', name, 'owner'], 'person', credential.owner);
    if (!credential.env === !credential.file) report(['credentials', name], 'needs either env or file');
  }
}
