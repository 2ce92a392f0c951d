import type { TeamsSettings } from '../config/settings.ts';

/** Where and as whom Signoff talks to Microsoft. */
export interface Cloud {
  appId: string;
  login: Pick<TeamsSettings, 'appPassword' | 'appCertificate' | 'managedIdentity'>;
  tenantId: string;
  loginUrl: string;
  openIdUrl: string;
  /** Issues the tokens that come in, and is the audience of those that go out. */
  authority: string;
  /** The address that Microsoft gives for a bot that has not been told its region yet. */
  globalServiceUrl: string;
  /** The bot's token goes to service URLs, so only these may be one. */
  trusts(serviceUrl: string): boolean;
}

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/;

/** Settings that are left out are those of Microsoft's public cloud. */
export function cloudOf(settings: TeamsSettings): Cloud {
  const { appId, appPassword, appCertificate, managedIdentity, tenantId, serviceHosts = [] } = settings;
  // botbuilder takes an empty app id to mean that anyone may call.
  if (!appId.trim() || !tenantId.trim() || !(appPassword?.trim() || appCertificate || managedIdentity)) {
    throw new Error('Teams needs all of TEAMS_APP_ID, TEAMS_TENANT_ID and a way to log in');
  }
  const loginUrl = (settings.loginUrl ?? 'https://login.microsoftonline.com').replace(/\/$/, '');
  const domain = new URL(loginUrl).hostname.endsWith('.us') ? 'us' : 'com';
  const keysHost = domain === 'us' ? 'login.botframework.azure.us' : 'login.botframework.com';
  const hosts = serviceHosts.length ? serviceHosts : ['smba.trafficmanager.net'];
  const origins = hosts.flatMap((host) =>
    (LOOPBACK.test(host) ? ['http', 'https'] : ['https']).map(
      (scheme) => new URL(`${scheme}://${host}`).origin,
    ),
  );
  return {
    appId: appId.toLowerCase(),
    login: { appPassword, appCertificate, managedIdentity },
    tenantId: tenantId.toLowerCase(),
    loginUrl: `${loginUrl}/${tenantId}`,
    openIdUrl: settings.openIdUrl ?? `https://${keysHost}/v1/.well-known/openidconfiguration`,
    authority: `https://api.botframework.${domain}`,
    globalServiceUrl: `${origins[0]}/teams/`,
    trusts: (serviceUrl) => URL.canParse(serviceUrl) && origins.includes(new URL(serviceUrl).origin),
  };
}
