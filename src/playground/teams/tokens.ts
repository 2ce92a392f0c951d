import {
  constants,
  generateKeyPairSync,
  type KeyPairKeyObjectResult,
  sign,
  verify,
  type X509Certificate,
} from 'node:crypto';
import { type Identity, opaqueId } from './world.ts';

const ISSUER = 'https://api.botframework.com';
const HOUR_S = 3_600;

let sharedKeys: KeyPairKeyObjectResult | undefined;

/** Making an RSA key is slow, so the simulators of one process share theirs. */
function keys(): KeyPairKeyObjectResult {
  sharedKeys ??= generateKeyPairSync('rsa', { modulusLength: 2048 });
  return sharedKeys;
}

const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url');

export type BadToken =
  | 'missing'
  | 'garbage'
  | 'unsigned'
  | 'bad-signature'
  | 'unknown-key'
  | 'unendorsed-key'
  | 'expired'
  | 'other-audience'
  | 'other-issuer'
  | 'other-service-url'
  | 'emulator';

/** Microsoft's two authorities: the one that signs what the bot receives, and the one it logs in to. */
export class Tokens {
  /** Those uploaded to the app's registration. */
  readonly certificates: X509Certificate[] = [];
  readonly #granted = new Set<string>();
  #current = { serviceUrl: '', header: '', renewAt: 0 };

  constructor(private readonly identity: Identity) {}

  keySet() {
    const key = { ...keys().publicKey.export({ format: 'jwk' }), use: 'sig' };
    return {
      keys: [
        { ...key, kid: 'teams', endorsements: ['msteams'] },
        { ...key, kid: 'webchat', endorsements: ['webchat'] },
      ],
    };
  }

  /** The Authorization header of an activity. Like Teams, it reuses a token while that is fresh. */
  authorization(serviceUrl: string, flaw?: BadToken): string | undefined {
    if (flaw) return this.#flawed(serviceUrl, flaw);
    if (this.#current.serviceUrl !== serviceUrl || this.#current.renewAt < Date.now()) {
      this.#current = { serviceUrl, header: this.#sign(serviceUrl), renewAt: Date.now() + HOUR_S * 500 };
    }
    return this.#current.header;
  }

  /** The client-credentials grant. */
  grant(tenantId: string, form: URLSearchParams, endpoint: string): { status: number; body: object } {
    const refuse = (status: number, error: string) => ({ status, body: { error } });
    if (tenantId !== this.identity.tenantId) return refuse(400, 'invalid_request');
    if (form.get('grant_type') !== 'client_credentials') return refuse(400, 'unsupported_grant_type');
    if (form.get('client_id') !== this.identity.appId) return refuse(400, 'unauthorized_client');
    const isTheApp = form.get('client_secret') === this.identity.appPassword || this.#asserts(form, endpoint);
    if (!isTheApp) return refuse(401, 'invalid_client');
    if (form.get('scope') !== `${ISSUER}/.default`) return refuse(400, 'invalid_scope');
    return {
      status: 200,
      body: { token_type: 'Bearer', expires_in: HOUR_S - 1, access_token: this.#issue() },
    };
  }

  /** What an Azure host's own endpoint says to a program that asks for its managed identity's token. */
  grantToIdentity(query: URLSearchParams): { status: number; body: object } {
    if (query.get('client_id') !== this.identity.appId || query.get('resource') !== ISSUER)
      return { status: 400, body: { error: 'invalid_request', error_description: 'Identity not found' } };
    const expires_on = `${Math.floor(Date.now() / 1000) + 24 * HOUR_S}`;
    return {
      status: 200,
      body: { token_type: 'Bearer', expires_on, resource: ISSUER, access_token: this.#issue() },
    };
  }

  accepts(authorization = ''): boolean {
    return this.#granted.has(authorization);
  }

  revokeAll(): void {
    this.#granted.clear();
  }

  #issue(): string {
    const token = opaqueId();
    this.#granted.add(`Bearer ${token}`);
    return token;
  }

  /** Whether the form holds a JWT for this endpoint, signed with the key of one of the app's certificates. */
  #asserts(form: URLSearchParams, endpoint: string): boolean {
    if (form.get('client_assertion_type') !== 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer')
      return false;
    const [head = '', body = '', signature = ''] = form.get('client_assertion')?.split('.') ?? [];
    const [header, claims] = [head, body].map((part) =>
      JSON.parse(Buffer.from(part, 'base64url').toString()),
    );
    const thumbprint = Buffer.from(header['x5t#S256'] ?? '', 'base64url')
      .toString('hex')
      .toUpperCase();
    const key = this.certificates.find(
      (one) => one.fingerprint256.replaceAll(':', '') === thumbprint,
    )?.publicKey;
    if (!key || header.alg !== 'PS256' || claims.aud !== endpoint || !(claims.exp * 1000 > Date.now()))
      return false;
    if (claims.iss !== this.identity.appId || claims.sub !== this.identity.appId) return false;
    const padding = constants.RSA_PKCS1_PSS_PADDING;
    return verify(
      'sha256',
      Buffer.from(`${head}.${body}`),
      { key, padding },
      Buffer.from(signature, 'base64url'),
    );
  }

  #sign(serviceurl: string, claims: object = {}, header: object = {}): string {
    const now = Math.floor(Date.now() / 1000);
    const signed = [
      encode({ alg: 'RS256', typ: 'JWT', kid: 'teams', ...header }),
      encode({ iss: ISSUER, aud: this.identity.appId, serviceurl, nbf: now, exp: now + HOUR_S, ...claims }),
    ].join('.');
    return `Bearer ${signed}.${sign('sha256', Buffer.from(signed), keys().privateKey).toString('base64url')}`;
  }

  #flawed(serviceUrl: string, flaw: BadToken): string | undefined {
    const signed = (claims: object, header?: object) => this.#sign(serviceUrl, claims, header);
    const { appId, tenantId } = this.identity;
    const make: Record<BadToken, () => string | undefined> = {
      missing: () => undefined,
      garbage: () => 'Bearer not.a.token',
      unsigned: () => signed({}, { alg: 'none' }).replace(/[^.]+$/, ''),
      'bad-signature': () => signed({}).replace(/[^.]+$/, signed({ other: true }).split('.')[2] ?? ''),
      'unknown-key': () => signed({}, { kid: 'unknown' }),
      'unendorsed-key': () => signed({}, { kid: 'webchat' }),
      expired: () => signed({ nbf: 0, exp: Math.floor(Date.now() / 1000) - HOUR_S }),
      'other-audience': () => signed({ aud: '00000000-0000-4000-8000-00000000dead' }),
      'other-issuer': () => signed({ iss: 'https://issuer.example.com' }),
      'other-service-url': () => signed({ serviceurl: `${serviceUrl}other/` }),
      emulator: () =>
        signed({ iss: `https://sts.windows.net/${tenantId}/`, tid: tenantId, ver: '1.0', appid: appId }),
    };
    return make[flaw]();
  }
}
