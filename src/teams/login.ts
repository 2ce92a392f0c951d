import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import {
  AuthError,
  ConfidentialClientApplication,
  type INetworkModule,
  ManagedIdentityApplication,
  type NetworkRequestOptions,
} from '@azure/msal-node';
import { DeliveryError } from '../chat/platform.ts';
import { Network } from '../network/index.ts';
import type { Cloud } from './cloud.ts';

const TIMEOUT_MS = 10_000;

export interface Token {
  value: string;
  lifetimeMs: number;
}

/** MSAL's requests, with a time limit and no redirect. An answer that waiting may mend is thrown, as no answer is. */
function through(network: Network): INetworkModule {
  const send = (method: string) => async (url: string, options?: NetworkRequestOptions) => {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await network.fetch(url, { ...options, method, signal, redirect: 'error' });
    const { status, headers } = response;
    const body = JSON.parse(await response.text());
    if (!response.ok && ![400, 401, 403].includes(status)) throw new Error(`The login answered ${status}`);
    return { status, headers: Object.fromEntries(headers), body };
  };
  return { sendGetRequestAsync: send('GET'), sendPostRequestAsync: send('POST') };
}

/** An identity's token comes from the host itself, so never through a proxy. MSAL keeps one such client for good. */
const toHost = through(new Network());

/** It is read at each login, so that a renewed file needs no restart. */
async function certificateIn(path: string) {
  try {
    const pem = await readFile(path, 'utf8');
    const [certificate, key] = [new X509Certificate(pem), createPrivateKey(pem)];
    if (key.asymmetricKeyType !== 'rsa' || !certificate.checkPrivateKey(key))
      throw new Error('Not its RSA key');
    return {
      thumbprintSha256: certificate.fingerprint256.replaceAll(':', ''),
      privateKey: key.export({ type: 'pkcs8', format: 'pem' }).toString(),
    };
  } catch {
    throw new DeliveryError('refused', 'unusable_certificate');
  }
}

/** The client is made anew each time, so it holds neither a token that Teams refused nor an outage that is over. */
async function asApplication({ appId, login, loginUrl, authority }: Cloud, network: Network) {
  const { host, pathname } = new URL(loginUrl);
  const issuer = `https://${host}${pathname}`;
  const client = new ConfidentialClientApplication({
    auth: {
      clientId: appId,
      clientSecret: login.appPassword,
      ...(login.appCertificate && { clientCertificate: await certificateIn(login.appCertificate) }),
      // Given these, MSAL asks no other host about the authority.
      authority: issuer,
      knownAuthorities: [host],
      authorityMetadata: JSON.stringify({
        issuer: `${issuer}/v2.0`,
        token_endpoint: `${loginUrl}/oauth2/v2.0/token`,
        authorization_endpoint: `${loginUrl}/oauth2/v2.0/authorize`,
        jwks_uri: `${loginUrl}/discovery/v2.0/keys`,
      }),
    },
    system: { networkClient: through(network) },
  });
  return client.acquireTokenByClientCredential({ scopes: [`${authority}/.default`] });
}

const asIdentity = ({ appId, authority }: Cloud) =>
  new ManagedIdentityApplication({
    managedIdentityIdParams: { userAssignedClientId: appId },
    system: { networkClient: toHost, disableInternalRetries: true },
  }).acquireToken({ resource: authority, forceRefresh: true });

/** Only a bare word is kept of a failure, since MSAL's messages can quote what was sent. */
function failureOf(error: unknown): DeliveryError {
  if (error instanceof DeliveryError) return error;
  if (!(error instanceof AuthError) || error.errorCode === 'network_error')
    return new DeliveryError('later', 'login_unavailable');
  return new DeliveryError('refused', /^\w{1,64}$/.test(error.errorCode) ? error.errorCode : 'login_refused');
}

/** Gets the bot a token for the connector. Throws `DeliveryError`. */
export async function logIn(cloud: Cloud, network: Network): Promise<Token> {
  const result = await (cloud.login.managedIdentity
    ? asIdentity(cloud)
    : asApplication(cloud, network)
  ).catch((error) => Promise.reject(failureOf(error)));
  if (!result?.accessToken || !result.expiresOn) throw new DeliveryError('later', 'login_unavailable');
  return { value: result.accessToken, lifetimeMs: result.expiresOn.getTime() - Date.now() };
}
