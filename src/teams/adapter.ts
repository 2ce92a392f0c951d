// The only module that imports botbuilder, which Microsoft has archived.
import { CloudAdapter, type Activity as SdkActivity } from 'botbuilder';
import {
  AuthenticationConfiguration,
  BotFrameworkAuthenticationFactory,
  PasswordServiceClientCredentialFactory,
} from 'botframework-connector';
import { JwtTokenExtractor } from 'botframework-connector/lib/auth/jwtTokenExtractor.js';
import { OpenIdMetadata } from 'botframework-connector/lib/auth/openIdMetadata.js';
import type { Activity } from './activity.ts';
import type { Cloud } from './cloud.ts';
import { codeOf } from './failures.ts';

export interface Answer {
  status: number;
  body?: object;
}

/** botbuilder's keys, by the URL that lists them. */
const { openIdMetadataCache } = JwtTokenExtractor as unknown as {
  openIdMetadataCache: Map<string, OpenIdMetadata>;
};

class KeysUnreachable extends Error {}

/** botbuilder would fetch them with no time limit, and knows no proxy that asks for a password or uses TLS. */
function keysFrom(url: string, fetchKeys: () => Promise<unknown[]>): OpenIdMetadata {
  const metadata = new OpenIdMetadata(url);
  async function refreshCache() {
    const keys = await fetchKeys().catch((cause) => {
      throw new KeysUnreachable(`Microsoft’s signing keys could not be fetched (${codeOf(cause)})`);
    });
    Object.assign(metadata, { keys, lastUpdated: Date.now() });
  }
  return Object.assign(metadata, { refreshCache }) as OpenIdMetadata;
}

/**
 * Checks a request's token and handles its activity. `CloudAdapter.process` is bypassed because it answers a
 * bad signature with 500 and puts error texts in the response.
 */
export class Adapter extends CloudAdapter {
  readonly #keys: OpenIdMetadata;

  constructor(
    private readonly cloud: Cloud,
    fetchKeys: () => Promise<unknown[]>,
  ) {
    const { appId, tenantId, loginUrl, openIdUrl, authority } = cloud;
    super(
      BotFrameworkAuthenticationFactory.create(
        '',
        true,
        loginUrl,
        authority,
        authority,
        authority,
        openIdUrl,
        openIdUrl,
        '',
        // It only tells botbuilder which app id to expect. Signoff's own connector does all the logging in.
        new PasswordServiceClientCredentialFactory(appId, '', tenantId),
        new AuthenticationConfiguration(),
      ),
    );
    this.#keys = keysFrom(openIdUrl, fetchKeys);
  }

  async receive(authorization: string, activity: Activity, handle: () => Promise<Answer>): Promise<Answer> {
    const sdkActivity = { ...activity } as SdkActivity;
    let answer: Answer = { status: 401 };
    if (!this.#claimsToBeFromTeams(authorization)) return answer;
    openIdMetadataCache.set(this.cloud.openIdUrl, this.#keys);
    const verified = await this.botFrameworkAuthentication
      .authenticateRequest(sdkActivity, authorization)
      .catch((error: Error) => {
        if (error instanceof KeysUnreachable) throw error;
      });
    if (!verified) return answer;
    await this.processActivity(verified, sdkActivity, async () => {
      answer = await handle();
    });
    return answer;
  }

  /**
   * botbuilder also accepts emulator and skill tokens, for which it skips the service URL check, and it
   * keeps every `tid` that it is shown in a list for good. Neither kind of token may reach it.
   */
  #claimsToBeFromTeams(authorization: string): boolean {
    try {
      const { iss, tid } = JSON.parse(Buffer.from(authorization.split('.')[1] ?? '', 'base64url').toString());
      return iss === this.cloud.authority && (tid === undefined || tid === this.cloud.tenantId);
    } catch {
      return false;
    }
  }
}
