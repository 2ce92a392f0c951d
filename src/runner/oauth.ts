import { hkdfSync } from 'node:crypto';
import * as oauth from 'oauth4webapi';
import type { OAuth } from '../config/schema/credentials.ts';
import type { Config } from '../config/schema/index.ts';
import type { Core } from '../operations/core/core.ts';
import { exchangeAlone, keepSealedTokens, sealedTokens } from '../operations/credentials/tokens.ts';
import { LoginExpired, NotSent } from './errors.ts';
import { expanded } from './request.ts';
import { seal, type Tokens, unseal } from './sealed-tokens.ts';
import { readTokenAnswer } from './token-answer.ts';

const EXCHANGE_WITHIN_MS = 10_000;
const RENEW_EARLY_MS = 60_000;
/** How Microsoft Entra, for one, answers a `resource` that it was not told of. */
const RESOURCE_REFUSALS = ['invalid_target', 'invalid_request'];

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
        const options = optionsWith(core, { token_type_hint: hint });
        const response = await oauth
          .revocationRequest(server, this.#client, this.#auth, token, options)
          .catch(() => {
            throw new NotSent('The provider could not be reached');
          });
        const { ok, status, summary } = await readTokenAnswer(response);
        // Some providers end the access token with the refresh token, and then no longer know it.
        const gone = hint === 'access_token' && tokens.refresh_token && [200, 400].includes(status);
        if (!ok && !gone) throw new NotSent(`The provider answered ${summary}`);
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
    const method = this.settings.client_auth === 'basic' ? basicAuth : oauth.ClientSecretPost;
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

  async #exchange(refresh: string | undefined): Promise<Tokens> {
    const { core, name, settings } = this;
    const signal = AbortSignal.timeout(EXCHANGE_WITHIN_MS);
    const assumed = settings.resource ? undefined : soleServerOf(core.rulebook.config, name);
    let answer = await this.#ask(refresh, settings.resource ?? assumed, signal);
    if (assumed && RESOURCE_REFUSALS.includes(answer.error ?? ''))
      answer = await this.#ask(refresh, undefined, signal);
    if (answer.refused) throw new LoginExpired(name);
    if (!answer.ok || !answer.access_token)
      throw new NotSent(`The token endpoint of ${name} answered ${answer.summary} with no token`);
    const life = 1_000 * answer.expires_in;
    return {
      access: answer.access_token,
      renewAt: core.store.now() + life - Math.min(RENEW_EARLY_MS, life / 2),
      refresh: refresh && (answer.refresh_token ?? refresh),
    };
  }

  /** The library's errors may carry the request, tokens and all, so none of them is passed on. */
  async #ask(refresh: string | undefined, resource: string | undefined, signal: AbortSignal) {
    const [server, client, { scope }] = [this.#server, this.#client, this.settings];
    const parameters = { ...(scope && { scope }), ...(resource && { resource }) };
    const response = await (refresh
      ? oauth.refreshTokenGrantRequest(
          server,
          client,
          this.#auth,
          refresh,
          optionsWith(this.core, parameters, signal),
        )
      : oauth.clientCredentialsGrantRequest(
          server,
          client,
          this.#auth,
          parameters,
          optionsWith(this.core, {}, signal),
        )
    ).catch(() => {
      throw new NotSent(`The token endpoint of ${this.name} could not be reached`);
    });
    return readTokenAnswer(response);
  }
}

/** MCP wants a token bound to its server, which would make it useless to anything else that has the credential. */
function soleServerOf({ mcp_servers, tools }: Config, credential: string): string | undefined {
  const users = [...Object.values(mcp_servers), ...Object.values(tools)].filter(
    (one) => one.credential === credential,
  );
  const [url, ...others] = new Set(
    users.map((one) => ('url' in one ? one.url?.replace(/[?#].*/, '') : undefined)),
  );
  return others.length === 0 ? url : undefined;
}

/** The library's also encodes `-`, `_` and `.`, which Google does not decode. */
const basicAuth =
  (secret: string): oauth.ClientAuth =>
  (_server, { client_id }, _body, headers) =>
    headers.set('authorization', `Basic ${btoa([client_id, secret].map(encodeURIComponent).join(':'))}`);

/** The config allows plain HTTP on loopback only. */
const optionsWith = (
  { network }: Core,
  additionalParameters: Record<string, string>,
  signal = AbortSignal.timeout(EXCHANGE_WITHIN_MS),
) => ({
  additionalParameters,
  signal,
  [oauth.customFetch]: network.fetch,
  [oauth.allowInsecureRequests]: true,
});
