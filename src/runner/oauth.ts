import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import * as oauth from 'oauth4webapi';
import type { OAuth } from '../config/schema/credentials.ts';
import type { Core } from '../operations/core/core.ts';
import { exchangeAlone, keepSealedTokens, sealedTokens } from '../operations/credentials/tokens.ts';
import { LoginExpired, NotSent } from './errors.ts';
import { expanded } from './request.ts';

const EXCHANGE_WITHIN_MS = 10_000;
const RENEW_EARLY_MS = 60_000;
const DEFAULT_LIFE_S = 3_600;
const REFUSALS = ['invalid_grant', 'invalid_client', 'unauthorized_client'];

interface Tokens {
  access: string;
  renewAt: number;
  /** The latest refresh token, where the provider rotates them. */
  refresh?: string | undefined;
}

/** One OAuth login, whose tokens all replicas share. */
export class Login {
  readonly #clientSecret: string | undefined;
  readonly #firstRefresh: string | undefined;
  readonly #key: Buffer;

  constructor(
    private readonly core: Core,
    private readonly name: string,
    private readonly settings: OAuth,
  ) {
    const read = (secret: string | undefined) => secret && expanded(secret, core.env).trim();
    this.#clientSecret = read(settings.client_secret);
    this.#firstRefresh = read(settings.refresh_token);
    // Tokens that were got with another secret, or from another provider, do not open and so are not used.
    const root = this.#firstRefresh ?? this.#clientSecret ?? '';
    const use = JSON.stringify([
      settings.token_url,
      settings.client_id,
      !this.#firstRefresh && settings.scope,
    ]);
    this.#key = Buffer.from(hkdfSync('sha256', root, use, 'signoff tokens', 32));
  }

  get secrets(): string {
    return `${this.#clientSecret}\0${this.#firstRefresh}`;
  }

  /** `refused` is a token that the provider has just turned down. `mayAsk` throws if no request may go out. */
  async accessToken(refused: string | undefined, mayAsk: () => Promise<void>): Promise<string> {
    const { core, name } = this;
    const isGood = ({ access, renewAt }: Tokens) => access !== refused && core.store.now() < renewAt;
    const kept = await this.#kept();
    if (kept && isGood(kept)) return kept.access;
    return exchangeAlone(core, name, 2 * EXCHANGE_WITHIN_MS, async () => {
      const latest = await this.#kept();
      if (latest && isGood(latest)) return latest.access;
      await mayAsk();
      const tokens = this.#known(await this.#exchange(latest?.refresh ?? this.#firstRefresh));
      await keepSealedTokens(core, name, seal(this.#key, tokens));
      return tokens.access;
    });
  }

  /** Ends the refresh token and the access token at the provider. */
  async revokeAt(url: string): Promise<void> {
    const { core, name } = this;
    await exchangeAlone(core, name, 3 * EXCHANGE_WITHIN_MS, async () => {
      const kept = await this.#kept();
      const server = { ...this.#server, revocation_endpoint: url };
      const tokens = { refresh_token: kept?.refresh ?? this.#firstRefresh, access_token: kept?.access };
      for (const [hint, token] of Object.entries(tokens)) {
        if (!token) continue;
        const options = optionsWith({ token_type_hint: hint });
        const response = await oauth
          .revocationRequest(server, this.#client, this.#auth, token, options)
          .catch(() => {
            throw new NotSent('The provider could not be reached');
          });
        await response.body?.cancel();
        // Some providers end the access token with the refresh token, and then no longer know it.
        const gone = hint === 'access_token' && tokens.refresh_token && response.status === 400;
        if (!response.ok && !gone) throw new NotSent(`The provider answered ${response.status}`);
      }
      await keepSealedTokens(core, name, null);
    });
  }

  get #server(): oauth.AuthorizationServer {
    return { issuer: this.settings.token_url, token_endpoint: this.settings.token_url };
  }

  get #client(): oauth.Client {
    return { client_id: this.settings.client_id };
  }

  get #auth(): oauth.ClientAuth {
    if (!this.#clientSecret) return oauth.None();
    const method = this.settings.client_auth === 'basic' ? oauth.ClientSecretBasic : oauth.ClientSecretPost;
    return method(this.#clientSecret);
  }

  async #kept(): Promise<Tokens | undefined> {
    const sealed = await sealedTokens(this.core, this.name);
    const tokens = sealed === undefined ? undefined : unseal(this.#key, sealed);
    return tokens && this.#known(tokens);
  }

  #known(tokens: Tokens): Tokens {
    for (const token of [tokens.access, tokens.refresh]) if (token) this.core.secrets.add(token);
    return tokens;
  }

  /** The library's errors carry the provider's answer, tokens and all, so none of them is passed on. */
  async #exchange(refresh: string | undefined): Promise<Tokens> {
    const [server, client, { scope }] = [this.#server, this.#client, this.settings];
    const parameters: Record<string, string> = scope ? { scope } : {};
    let status: number | undefined;
    try {
      const response = await (refresh
        ? oauth.refreshTokenGrantRequest(server, client, this.#auth, refresh, optionsWith(parameters))
        : oauth.clientCredentialsGrantRequest(server, client, this.#auth, parameters, optionsWith({})));
      status = response.status;
      const granted = await oauth.processGenericTokenEndpointResponse(
        server,
        client,
        await lessIdToken(response),
      );
      const life = 1_000 * (granted.expires_in ?? DEFAULT_LIFE_S);
      return {
        access: granted.access_token,
        renewAt: this.core.store.now() + life - Math.min(RENEW_EARLY_MS, life / 2),
        refresh: refresh && (granted.refresh_token ?? refresh),
      };
    } catch (error) {
      if (status === 401 || (error instanceof oauth.ResponseBodyError && REFUSALS.includes(error.error)))
        throw new LoginExpired(this.name);
      const what = status === undefined ? 'could not be reached' : `answered ${status} with no token`;
      throw new NotSent(`The token endpoint of ${this.name} ${what}`);
    }
  }
}

/** The config allows plain HTTP on loopback only. */
const optionsWith = (additionalParameters: Record<string, string>) => ({
  additionalParameters,
  signal: AbortSignal.timeout(EXCHANGE_WITHIN_MS),
  [oauth.allowInsecureRequests]: true,
});

/** Signoff signs nobody in, and knows no issuer to check an ID token against. */
async function lessIdToken(response: Response): Promise<Response> {
  if (!response.ok) return response;
  return Response.json({ ...((await response.json()) as object), id_token: undefined });
}

function seal(key: Buffer, tokens: Tokens): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', key, nonce);
  const text = Buffer.concat([cipher.update(JSON.stringify(tokens)), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), text]).toString('base64');
}

function unseal(key: Buffer, sealed: string): Tokens | undefined {
  const bytes = Buffer.from(sealed, 'base64');
  try {
    const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, 12));
    decipher.setAuthTag(bytes.subarray(12, 28));
    return JSON.parse(Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString());
  } catch {
    return undefined;
  }
}
