import { Agent, request } from 'undici';
import type { Services } from './server.ts';
import type { BadToken } from './tokens.ts';
import type { Account, Conversation } from './world.ts';

export type Activity = { type: string } & Record<string, unknown>;

export interface SendOptions {
  /** Where this one activity goes, to pick a replica. */
  botUrl?: string;
  token?: BadToken;
  /** Top-level fields that replace the activity's own. */
  override?: Record<string, unknown>;
  /** How often Teams sends it again after a timeout, a lost connection or a 5xx. Default 0. */
  retries?: number;
}

export interface Delivery {
  /** 0 if the bot could not be reached or took too long. */
  status: number;
  body: string;
  ms: number;
  activity: Activity;
}

const INVOKE_LIMIT_MS = 5_000;
const ACTIVITY_LIMIT_MS = 15_000;

/** Builds activities as Teams does, and takes them to the bot. */
export class ActivitySender {
  readonly #agent = new Agent();

  constructor(
    private readonly services: Services,
    public serviceUrl: string,
    public botUrl?: string,
  ) {}

  activity(
    type: string,
    from: Account,
    conversation: Conversation,
    thread?: string,
  ): Activity & { channelData: object } {
    const { world } = this.services;
    const { id, kind, teamId } = conversation;
    const { tenantId } = world.identity;
    return {
      type,
      id: `f:${world.nextId()}`,
      timestamp: new Date().toISOString(),
      channelId: 'msteams',
      serviceUrl: this.serviceUrl,
      from: {
        id: from.teamsId,
        name: from.name,
        aadObjectId: from.kind === 'anonymous' ? undefined : from.id,
      },
      recipient: world.bot,
      // Both tenant ids are the host's, whoever the sender is.
      conversation: {
        id: teamId && thread ? `${id};messageid=${thread}` : id,
        conversationType: teamId ? 'channel' : kind,
        isGroup: kind === 'personal' ? undefined : true,
        tenantId,
      },
      channelData: {
        tenant: { id: tenantId },
        ...(teamId && {
          team: { id: teamId },
          channel: { id, type: kind === 'standard' ? undefined : kind },
        }),
      },
    };
  }

  async send(original: Activity, options: SendOptions = {}): Promise<Delivery> {
    const activity = { ...original, ...options.override };
    let delivery = await this.#sendOnce(activity, options);
    for (let left = options.retries ?? 0; left > 0 && (!delivery.status || delivery.status >= 500); left--) {
      delivery = await this.#sendOnce(activity, options);
    }
    return delivery;
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }

  async #sendOnce(activity: Activity, { botUrl = this.botUrl, token }: SendOptions): Promise<Delivery> {
    if (!botUrl) throw new Error('The Teams simulator does not know where the bot is: call setBotUrl');
    const authorization = this.services.tokens.authorization(String(activity.serviceUrl), token);
    const started = performance.now();
    const answer = await request(botUrl, {
      method: 'POST',
      headers: { 'content-type': 'application/json; charset=utf-8', authorization },
      body: JSON.stringify(activity),
      dispatcher: this.#agent,
      signal: AbortSignal.timeout(activity.type === 'invoke' ? INVOKE_LIMIT_MS : ACTIVITY_LIMIT_MS),
    })
      .then(async ({ statusCode, body }) => ({ status: statusCode, body: await body.text() }))
      .catch(() => ({ status: 0, body: '' }));
    if (answer.body) this.#record(activity, botUrl, answer);
    return { ...answer, ms: performance.now() - started, activity };
  }

  /** A card in answer to a press may reach everyone, so it counts as sent to the conversation. */
  #record(activity: Activity, url: string, answer: { status: number; body: string }): void {
    const { from, conversation } = activity as { from?: { id?: string }; conversation?: { id?: string } };
    const isCard = activity.name === 'adaptiveCard/action' && answer.body.includes('"AdaptiveCard"');
    const audience = isCard
      ? { conversation: conversation?.id?.split(';')[0] }
      : { user: this.services.world.accounts.get(from?.id ?? '')?.id };
    this.services.record({ operation: 'answer', ...audience, url, ...answer, at: Date.now() });
  }
}
