import { despiteThrottling } from '../chat/delivery/throttling.ts';
import type { Config } from '../config/schema/index.ts';
import type { Cloud } from './cloud.ts';
import type { Connector } from './connector.ts';
import type { Directory } from './directory.ts';
import { codeOf, NOT_INSTALLED } from './failures.ts';

const THROTTLED_WAIT_MS = 10_000;

const LOGIN_FIXES: Record<string, string> = {
  unauthorized_client: 'Check that TEAMS_APP_ID is an app registered in the tenant TEAMS_TENANT_ID.',
  login_unavailable: 'Check that this machine can reach Microsoft’s login host.',
  unusable_certificate:
    'Set TEAMS_APP_CERTIFICATE to a PEM file that Signoff can read, with the certificate and its unencrypted RSA key.',
};

function loginFix({ login }: Cloud, code: string): string {
  if (login.managedIdentity)
    return 'Check that Signoff runs in Azure, with the user-assigned identity whose client id is TEAMS_APP_ID.';
  if (code !== 'invalid_client') return LOGIN_FIXES[code] ?? 'Check TEAMS_TENANT_ID and TEAMS_APP_ID.';
  return login.appCertificate
    ? 'Upload the certificate in TEAMS_APP_CERTIFICATE to the app’s registration, and check that it has not expired.'
    : 'Set TEAMS_APP_PASSWORD to the value (not the id) of a client secret that has not expired.';
}

export const loginProblem = (cloud: Cloud, code: string): string =>
  `Signoff could not log in to Teams (${code}). ${loginFix(cloud, code)}`;

const failureOf = (request: () => Promise<unknown>) =>
  despiteThrottling(THROTTLED_WAIT_MS, request).then(() => undefined, codeOf);

function channelProblem(name: string, code: string): string {
  if (code === NOT_INSTALLED) {
    return `The Teams app is not installed for the channel ${name}. Add it to the team, and to the channel itself if that is private or shared.`;
  }
  return `Teams would not list the members of the channel ${name} (${code}). Check its id, which looks like 19:…@thread.tacv2.`;
}

function personProblem(name: string, code: string): string {
  if (code === NOT_INSTALLED) {
    return `The Teams app is not installed for ${name}, so Signoff cannot ask them directly. They can add it under Apps, or an admin can with a setup policy.`;
  }
  return `Teams would not open a chat with ${name} (${code}). Check that their id is their Entra object id in this tenant.`;
}

/** Asks Teams itself, and sends nothing that anyone sees. */
export async function diagnose(
  config: Config,
  cloud: Cloud,
  connector: Connector,
  directory: Directory,
): Promise<string[]> {
  const login = await failureOf(() => connector.token());
  if (login) return [loginProblem(cloud, login)];
  const problems: string[] = [];
  if (await failureOf(() => connector.signingKeys())) {
    problems.push(
      'Microsoft’s signing keys could not be fetched, so no press or command from Teams can be verified. Check the network, and TEAMS_OPENID_URL if it is set.',
    );
  }
  for (const [name, { teams: id }] of Object.entries(config.channels)) {
    const code = id && (await failureOf(async () => connector.rosterPage(await directory.addressOf(id))));
    if (code) problems.push(channelProblem(name, code));
  }
  for (const [name, group] of Object.entries(config.groups)) {
    const id = 'teams_team' in group && group.teams_team;
    const code = id && (await failureOf(async () => connector.rosterPage(await directory.addressOf(id))));
    if (code)
      problems.push(
        `Teams would not list the members of the team ${name} (${code}). Check its id, and add the app to the team.`,
      );
  }
  for (const [name, { teams: id }] of Object.entries(config.people)) {
    const code = id && (await failureOf(() => directory.openChat(id)));
    if (code) problems.push(personProblem(name, code));
  }
  return problems;
}
