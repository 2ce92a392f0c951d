import type { ServerResponse } from 'node:http';
import { LIMITS } from '../../wire/primitives.ts';
import { Problem } from '../../wire/problems.ts';
import { isLarge, sizeOf } from '../../wire/size.ts';
import { type Share, WEIGHT } from './shares.ts';

/** Longer than a long poll, which may follow on the same connection. */
const LONGEST_UNREAD_MS = 75_000;
const LINGER_MS = 5_000;
const NO_BODY = Buffer.alloc(0);

const tooLarge = () => new Problem('too_large', `A request may be at most ${LIMITS.bytes} bytes.`);
const givenUp = () => new Problem('invalid_request', 'The request was given up.');

/** One request's part of its sender's share. It lasts until the work is done and the answer has left. */
export class InFlight {
  #share: Share;
  #weight = 0;
  #bytes = 0;
  /** The response, and each piece of work that is under way or waits. */
  #holders = 1;

  constructor(
    share: Share,
    private readonly response: ServerResponse,
  ) {
    this.#share = share;
    if (response.destroyed) throw givenUp();
    response.on('close', () => this.release());
    const declared = Number(response.req.headers['content-length'] ?? 0);
    if (declared > LIMITS.bytes) throw tooLarge();
    // A stranger's bytes count as they arrive, so that a header alone takes no room.
    this.#set(WEIGHT, share.kind === 'strangers' ? 0 : declared);
  }

  /** Throws if the sender is past its share, with this request counted. */
  check(): void {
    const refusal = this.#share.refusal();
    if (!refusal) return;
    this.#set(0, 0);
    lingerForBody(this.response);
    throw refusal;
  }

  /** An `urgent` body is never refused. Past the share, such large ones are read one at a time. */
  read(urgent: boolean, done: (outcome: Buffer | Error) => void): void {
    const { method, headers } = this.response.req;
    const mayBeLarge = this.#bytes > LIMITS.smallBytes || headers['transfer-encoding'] !== undefined;
    if (method === 'GET' || method === 'HEAD') done(NO_BODY);
    else if (!(urgent && mayBeLarge && this.#share.isPastBytes)) this.#read(urgent, done);
    else
      void this.#share.shares.uploads.add(this.#share.name, async () => {
        done(await new Promise((resolve) => this.#read(true, resolve)));
        await this.paced(true);
      });
  }

  /** Starts `work` when the sender may next use the event loop. */
  pace(urgent: boolean, work: () => void): void {
    const large = this.#bytes > LIMITS.smallBytes;
    if (this.#share.kind === 'strangers' && !large) return void work();
    this.retain();
    const pacer = urgent ? this.#share.urgentPacer : this.#share.pacer;
    pacer.start(() => {
      work();
      this.release();
    }, large);
  }

  paced(urgent = false): Promise<void> {
    return new Promise((resolve) => this.pace(urgent, resolve));
  }

  /** Until `release`, so that a sender that hangs up does not get its room back before the work is done. */
  retain(): void {
    this.#holders++;
  }

  release(): void {
    if (--this.#holders === 0) this.#leave();
  }

  /** Once a signature has shown whose it is. */
  moveTo(share: Share): void {
    const bytes = this.#bytes;
    this.#leave();
    this.#share = share;
    this.#set(WEIGHT, bytes);
    this.check();
  }

  /** For a body that holds several requests. */
  countAs(requests: number): void {
    this.#set(requests * WEIGHT, this.#bytes);
    this.check();
  }

  /** A long poll mostly waits, so it counts for less of the share. */
  markWaiting(): void {
    if (this.#weight === WEIGHT) this.#set(1, this.#bytes);
  }

  /**
   * A large answer counts until it is read, and is paced as a request is. Only the answer to a GET, which
   * changed nothing, may be refused.
   */
  answer<T>(answer: T, urgent = false): T | Promise<T> {
    const { response } = this;
    if (!isLarge(answer) || response.destroyed) return answer;
    const bytes = sizeOf(answer);
    this.#set(this.#weight, this.#bytes + bytes);
    // The first always goes, or one that is larger than the share never could.
    if (response.req.method === 'GET' && this.#share.hasClosable && this.#share.isPastBytes) this.check();
    this.#share.addClosable(response, bytes);
    response.setTimeout(LONGEST_UNREAD_MS);
    return this.paced(urgent).then(() => answer);
  }

  #read(urgent: boolean, done: (outcome: Buffer | Error) => void): void {
    const request = this.response.req;
    const chunks: Buffer[] = [];
    let received = 0;
    const end = (outcome: Buffer | Error) => {
      request.off('data', onData).off('end', onEnd).off('close', onClose);
      done(outcome);
    };
    const onEnd = () => end(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks));
    const onClose = () => end(givenUp());
    const onData = (chunk: Buffer) => {
      chunks.push(chunk);
      received += chunk.length;
      try {
        if (received > this.#bytes) this.#grow(received, urgent);
      } catch (error) {
        end(error as Problem);
      }
    };
    if (request.destroyed) onClose();
    else request.on('data', onData).on('end', onEnd).on('close', onClose);
  }

  #grow(bytes: number, urgent: boolean): void {
    if (bytes > LIMITS.bytes) throw tooLarge();
    const more = bytes - this.#bytes;
    this.#set(this.#weight, bytes);
    if (this.#share.kind === 'strangers' && bytes > LIMITS.smallBytes)
      this.#share.addClosable(this.response, more);
    if (!urgent) this.check();
  }

  #set(weight: number, bytes: number): void {
    this.#share.weight += weight - this.#weight;
    this.#share.bytes += bytes - this.#bytes;
    this.#weight = weight;
    this.#bytes = bytes;
  }

  #leave(): void {
    this.#set(0, 0);
    this.#share.removeClosable(this.response);
  }
}

/** To close a connection on which a body is still arriving would reset it, and the sender would lose the answer. */
function lingerForBody({ req, socket, shouldKeepAlive }: ServerResponse): void {
  if (req.complete || shouldKeepAlive || !socket) return;
  socket.destroySoon = () => void socket.end().setTimeout(LINGER_MS);
}
