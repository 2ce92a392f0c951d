import { Refusal } from './block-kit.ts';
import type { Args, Workspace } from './workspace.ts';

const TRIGGER_MS = 3_000;
const RESPONSE_MS = 30 * 60_000;
const RESPONSE_USES = 5;
const KEPT = 50_000;

export interface Origin {
  user: string;
  conversation?: string;
  /** The message whose button was pressed. */
  message?: string;
}

interface Ticket extends Origin {
  issuedAt: number;
  exchanged: boolean;
  responses: number;
}

/** Each interaction has a ticket, which serves as its `trigger_id` and the end of its `response_url`. */
export class Tickets {
  private recent = new Map<string, Ticket>();
  private older = new Map<string, Ticket>();

  constructor(private readonly workspace: Workspace) {}

  issue(origin: Origin): string {
    if (this.recent.size >= KEPT) [this.older, this.recent] = [this.recent, new Map()];
    const id = this.workspace.newId('');
    this.recent.set(id, { ...origin, issuedAt: this.workspace.now(), exchanged: false, responses: 0 });
    return id;
  }

  find(id: unknown): Ticket | undefined {
    return this.recent.get(String(id)) ?? this.older.get(String(id));
  }

  /** Uses up a trigger, and returns the person whose it was. */
  exchange(id: unknown): string {
    const ticket = this.find(id);
    if (!ticket) throw new Refusal('invalid_trigger_id');
    if (ticket.exchanged) throw new Refusal('exchanged_trigger_id');
    if (this.workspace.now() - ticket.issuedAt > TRIGGER_MS) throw new Refusal('expired_trigger_id');
    ticket.exchanged = true;
    return ticket.user;
  }

  respond(id: string, args: Args): void {
    const ticket = this.find(id);
    if (!ticket?.conversation) throw new Refusal('invalid_url');
    if (this.workspace.now() - ticket.issuedAt > RESPONSE_MS) throw new Refusal('expired_url');
    if (++ticket.responses > RESPONSE_USES) throw new Refusal('used_url');
    const previous = this.replaced(ticket, args);
    if (!previous && ticket.message && args.replace_original === true) throw new Refusal('message_not_found');
    if (previous?.kind === 'message') this.workspace.requireEditable(previous);
    this.workspace.write(ticket.conversation, args, { user: this.soleReader(ticket, args), previous });
  }

  /** The one person who would see this response, or nobody if the whole conversation would. */
  soleReader(origin: Origin, args: Args): string | undefined {
    const previous = this.replaced(origin, args);
    if (previous) return previous.user;
    return args.response_type === 'in_channel' ? undefined : origin.user;
  }

  /** Unless it says otherwise, the response to a click overwrites the message for everyone. */
  private replaced({ conversation, message }: Origin, args: Args) {
    if (!conversation || !message || args.replace_original === false) return undefined;
    return this.workspace.conversation(conversation).timeline.get(message)?.content;
  }
}
