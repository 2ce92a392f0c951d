import type { Logger } from 'pino';
import type { Setup } from './core.ts';

/** Every replica logs what it finds changed, whichever of them changed it. */
export function logChanges(log: Logger, before: Setup, after: Setup): void {
  if (after.signingKey !== before.signingKey)
    log.warn('The database went back in time: repeat any later pause, cancel or revocation');
  for (let version = before.rulebook.version + 1; version <= after.rulebook.version; version++)
    log.info({ version }, 'Another config is active');

  const [were, are] = [before, after].map(({ rulebook }) => Object.keys(rulebook.learned.unconfirmedGroups));
  if (String(are) === String(were)) return;
  if (are?.length)
    log.warn({ groups: are }, 'Being in these Slack user groups gives no rights until Slack answers');
  else log.info('Slack has confirmed its user groups');
}
