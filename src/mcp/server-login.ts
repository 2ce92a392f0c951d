import { UnauthorizedError } from '@modelcontextprotocol/client';
import type { Core } from '../operations/core/core.ts';
import { resolveCredential } from '../runner/credentials.ts';

const RENEW_AGAIN_MS = 300_000;

/** The credential with which one server is reached, if it has one. */
export class ServerLogin {
  /** Its value when last read. */
  secret: string | undefined;
  #renewAt = 0;

  constructor(
    private readonly core: Core,
    private readonly credential: string | undefined,
  ) {}

  /** Throws if it has no value or is revoked. `refused` is a value that the server has just turned down. */
  async read(refused?: string): Promise<string | undefined> {
    this.secret = this.credential && (await resolveCredential(this.core, this.credential, refused));
    return this.secret;
  }

  /** A 401 says that nothing was done, so the request is made once more if there is a fresher token. */
  async authorized<T>(request: (again: boolean) => Promise<T>): Promise<T> {
    const sent = this.secret;
    try {
      return await request(false);
    } catch (error) {
      if (!(error instanceof UnauthorizedError) || (await this.read(sent)) === sent) throw error;
      return request(true);
    }
  }

  /** For what Signoff repeats by itself: a server that refuses every token does not cost a new one at each try. */
  authorizedSparingly<T>(request: () => Promise<T>): Promise<T> {
    if (performance.now() < this.#renewAt) return request();
    return this.authorized((again) =>
      request().catch((error) => {
        if (again && error instanceof UnauthorizedError) this.#renewAt = performance.now() + RENEW_AGAIN_MS;
        throw error;
      }),
    );
  }
}
