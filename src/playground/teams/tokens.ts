import { generateKeyPairSync, type KeyPairKeyObjectResult, sign } from 'node:crypto';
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
  grant(tenantId: string, form: URLSearchParams): { status: number; body: object } {
    const refuse = (status: number, error: string) => ({ status, body: { error } });
    if (tenantId !== this.identity.tenantId) return refuse(400, 'invalid_request');
    if (form.get('grant_type') !== 'client_credentials') return refuse(400, 'unsupported_grant_type');
    if (form.get('client_id') !== this.identity.appId) return refuse(400, 'unauthorized_client');
    if (form.get('client_secret') !== this.identity.appPassword) return refuse(401, 'invalid_client');
    if (form.get('scope') !== `${ISSUER}/.default`) return refuse(400, 'invalid_scope');
    const token = opaqueId();
    this.#granted.add(`Bearer ${token}`);
    return { status: 200, body: { token_type: 'Bearer', expires_in: HOUR_S - 1, access_token: token } };
  }

  accepts(authorization = ''): boolean {
    return this.#granted.has(authorization);
  }

  revokeAll(): void {
    this.#granted.clear();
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
