// The only module that imports botbuilder, which Microsoft has archived.
import { CloudAdapter, type Activity as SdkActivity } from 'botbuilder';
import {
  AuthenticationConfiguration,
  AuthenticationError,
  BotFrameworkAuthenticationFactory,
  PasswordServiceClientCredentialFactory,
} from 'botframework-connector';
import type { Activity } from './activity.ts';
import type { Cloud } from './cloud.ts';

export interface Answer {
  status: number;
  body?: object;
}

/**
 * Checks a request's token and runs its turn. `CloudAdapter.process` is bypassed because it answers a
 * bad signature with 500 and puts error texts in the response.
 */
export class Adapter extends CloudAdapter {
  constructor(private readonly cloud: Cloud) {
    const { appId, appPassword, tenantId, loginUrl, openIdUrl, authority } = cloud;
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
        new PasswordServiceClientCredentialFactory(appId, appPassword, tenantId),
        new AuthenticationConfiguration(),
      ),
    );
  }

  async receive(authorization: string, activity: Activity, turn: () => Promise<Answer>): Promise<Answer> {
    const sdkActivity = { ...activity } as SdkActivity;
    let answer: Answer = { status: 401 };
    if (!this.#claimsToBeFromTeams(authorization)) return answer;
    const verified = await this.botFrameworkAuthentication
      .authenticateRequest(sdkActivity, authorization)
      .catch((error: Error) => {
        if (keysAreUnreachable(error))
          throw new Error('Microsoft’s signing keys could not be fetched', { cause: error });
      });
    if (!verified) return answer;
    await this.processActivity(verified, sdkActivity, async () => {
      answer = await turn();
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

const keysAreUnreachable = (error: Error) =>
  error instanceof AuthenticationError ? error.statusCode >= 500 : error.name === 'FetchError';
