import { type Dispatcher, request } from 'undici';
import { z } from 'zod';
import { Lookups } from '../chat/lookups.ts';
import { DeliveryError } from '../chat/platform.ts';
import type { Network } from '../network/index.ts';
import type { Cloud } from './cloud.ts';
import { networkError, refusalError } from './failures.ts';
import { isTooLarge } from './limits.ts';
import { logIn, type Token } from './login.ts';

const TIMEOUT_MS = 10_000;
const PAGE_SIZE = 500;

const lowerCase = z.string().toLowerCase().nullish();
const openId = z.object({ jwks_uri: z.url() });
const keySet = z.object({ keys: z.array(z.unknown()) });
const created = z.object({ id: z.string().min(1) });
const member = z.object({
  id: z.string(),
  objectId: lowerCase,
  aadObjectId: lowerCase,
  tenantId: lowerCase,
  userRole: lowerCase,
  userPrincipalName: lowerCase,
});
const page = z.object({ members: z.array(member), continuationToken: z.string().nullish() });

export type Member = z.output<typeof member>;

export interface Address {
  serviceUrl: string;
  conversation: string;
  /** The Teams id of the one person who is to see a targeted message. */
  onlyFor?: string;
}

const urlOf = (serviceUrl: string, ...path: string[]) =>
  [serviceUrl.replace(/\/$/, ''), 'v3/conversations', ...path.map(encodeURIComponent)].join('/');

/** This query alone keeps a message from the rest of the conversation. */
const queryOf = ({ onlyFor }: Address) => (onlyFor ? '?isTargetedActivity=true' : '');

function read<T>(schema: z.ZodType<T>, body: string): T {
  try {
    return schema.parse(JSON.parse(body));
  } catch {
    throw new DeliveryError('uncertain', 'unreadable_answer');
  }
}

/**
 * The Bot Connector API. Each call is one request with a time limit, and throws `DeliveryError`.
 * botbuilder's client is not used: it repeats a post after a 5xx, and cannot be told not to.
 */
export class Connector {
  readonly #tokens = new Lookups<Token>(
    ({ lifetimeMs }) => Math.max(1, Math.round(lifetimeMs * 0.9)),
    () => logIn(this.cloud, this.network),
  );

  constructor(
    private readonly cloud: Cloud,
    private readonly network: Network,
  ) {}

  /** The id is empty if Teams took the message and gave none, as it sometimes does. */
  async post(address: Address, activity: object): Promise<string> {
    const { serviceUrl, conversation, onlyFor } = address;
    const url = urlOf(serviceUrl, conversation, 'activities') + queryOf(address);
    const body = await this.#call('POST', url, {
      ...activity,
      ...(onlyFor && { recipient: { id: onlyFor } }),
    });
    try {
      return read(created, body).id;
    } catch {
      return '';
    }
  }

  async update(address: Address, id: string, activity: object): Promise<void> {
    const url = urlOf(address.serviceUrl, address.conversation, 'activities', id) + queryOf(address);
    await this.#call('PUT', url, { ...activity, id });
  }

  async delete({ serviceUrl, conversation }: Address, id: string): Promise<void> {
    await this.#call('DELETE', urlOf(serviceUrl, conversation, 'activities', id));
  }

  async openChat(serviceUrl: string, user: string): Promise<string> {
    const { appId, tenantId } = this.cloud;
    const chat = { isGroup: false, bot: { id: `28:${appId}` }, members: [{ id: user }], tenantId };
    const body = await this.#call('POST', urlOf(serviceUrl), {
      ...chat,
      channelData: { tenant: { id: tenantId } },
    });
    return read(created, body).id;
  }

  async member({ serviceUrl, conversation }: Address, user: string): Promise<Member> {
    return read(member, await this.#call('GET', urlOf(serviceUrl, conversation, 'members', user)));
  }

  async rosterPage({ serviceUrl, conversation }: Address, continuationToken?: string | null) {
    const query = new URLSearchParams({
      pageSize: `${PAGE_SIZE}`,
      ...(continuationToken && { continuationToken }),
    });
    return read(page, await this.#call('GET', `${urlOf(serviceUrl, conversation, 'pagedmembers')}?${query}`));
  }

  /** The keys with which Teams signs what it sends. */
  async signingKeys(): Promise<unknown[]> {
    const get = async (url: string) => (await this.#request(url, { method: 'GET' })).body;
    return read(keySet, await get(read(openId, await get(this.cloud.openIdUrl)).jwks_uri)).keys;
  }

  /** Teams answers, and takes the bot's token. It has no request for that, so it is asked about nobody's chat. */
  async answers(): Promise<boolean> {
    const headers = { authorization: `Bearer ${await this.token()}` };
    const url = urlOf(this.cloud.globalServiceUrl, 'a:signoff-health', 'pagedmembers');
    const { status } = await this.#request(url, { method: 'GET', headers });
    if (status === 401) this.#tokens.forget();
    return status !== 401 && status < 500;
  }

  async token(): Promise<string> {
    return (await this.#tokens.get('bot')).value;
  }

  close(): Promise<void> {
    return this.network.close();
  }

  async #call(method: string, url: string, payload?: object): Promise<string> {
    const json = payload && JSON.stringify(payload);
    if (json && isTooLarge(json)) throw new DeliveryError('too_large', 'MessageSizeTooBig');
    const headers = {
      authorization: `Bearer ${await this.token()}`,
      'content-type': 'application/json; charset=utf-8',
    };
    const { status, body, retryAfter } = await this.#request(url, { method, headers, body: json });
    if (status < 300) return body;
    if (status === 401) this.#tokens.forget();
    throw refusalError(status, body, retryAfter);
  }

  async #request(url: string, options: Pick<Dispatcher.RequestOptions, 'method' | 'headers' | 'body'>) {
    try {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const { statusCode, headers, body } = await request(url, {
        ...options,
        signal,
        dispatcher: this.network.dispatcher,
      });
      return { status: statusCode, body: await body.text(), retryAfter: headers['retry-after'] };
    } catch (error) {
      throw networkError(error as Error);
    }
  }
}
