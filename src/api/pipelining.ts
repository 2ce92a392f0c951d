import type { RequestListener } from 'node:http';
import type { Socket } from 'node:net';
import { Problem } from '../wire/problems.ts';
import { writeProblem } from './problems.ts';

const MOST_WAITING = 100;
const TOO_MANY = new Problem(
  'rate_limited',
  `${MOST_WAITING} requests already wait on this connection. Read their answers first.`,
);

/** Node starts every pipelined request at once, and keeps the answers. This starts each when the last answer has left. */
export function oneAtATime(serve: RequestListener): RequestListener {
  const waiting = new WeakMap<Socket, number>();
  const count = (socket: Socket, by: number) => waiting.set(socket, (waiting.get(socket) ?? 0) + by);
  return (request, response) => {
    if (response.socket) return serve(request, response);
    // Node stops reading a connection on which such answers pile up.
    if (waiting.get(request.socket) === MOST_WAITING) return writeProblem(response, TOO_MANY);
    count(request.socket, 1);
    response.once('socket', (socket: Socket) => {
      count(socket, -1);
      setImmediate(() => response.destroyed || serve(request, response));
    });
  };
}
