import { type Env, type LoadOptions, loadConfig } from '../../config/load.ts';
import { runTests } from '../../rules/policy/tests.ts';

/** A config that may judge calls: one whose own tests pass. They need the rules, which `config/` cannot import. */
export const loadTestedConfig = (path: string, env: Env, options: Pick<LoadOptions, 'withoutSecrets'> = {}) =>
  loadConfig(path, env, { ...options, lastCheck: runTests });
