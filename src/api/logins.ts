import { UMBRELLA } from '../chat/command-table.ts';
import { nameAmong } from '../chat/parse.ts';
import { giveUpKey } from '../operations/keys/keys.ts';
import { awaitLogin, collectKey, loginOver, startLogin } from '../operations/keys/login.ts';
import * as wire from '../wire/logins.ts';
import { isoTime, waitQuery } from '../wire/primitives.ts';
import { Problem } from '../wire/problems.ts';
import { route } from './route.ts';

const NO_STORE = { 'cache-control': 'no-store' };

export const loginRoutes = [
  route({
    method: 'POST',
    path: '/v1/logins',
    summary: 'Ask for a personal key. A person confirms it in chat, with the code',
    key: 'none',
    body: wire.loginRequest,
    response: wire.loginRecord,
    creates: 'always',
    async handle({ core, body, address, respond }): Promise<wire.LoginRecord> {
      const agent = nameAmong(body.agent, core.rulebook.agentNames()) ?? body.agent;
      const { code, secret, expiresAt } = await startLogin(
        core,
        agent,
        { kind: 'computer', name: body.computer },
        address,
      );
      respond(201, undefined, NO_STORE);
      const command = `/${core.rulebook.config.command_prefix}${UMBRELLA.name} login ${code}`;
      return { code, command, secret, expires_at: isoTime(expiresAt) };
    },
  }),
  route({
    method: 'POST',
    path: '/v1/logins/key',
    summary: 'Collect the key of a login, once. Until it is confirmed, the answer is 409 pending',
    key: 'none',
    body: wire.keyRequest,
    query: waitQuery,
    response: wire.keyRecord,
    async handle({ core, body, wait, respond }) {
      const login = await awaitLogin(core, body.secret, wait);
      if (!login) throw loginOver();
      if (login.state === 'denied') throw new Problem('denied', 'The login was cancelled in chat.');
      // A key is not made for someone who is no longer there to take it.
      if (login.state === 'pending' || wait?.signal?.aborted)
        throw new Problem('pending', 'Nobody has confirmed this login yet.');
      respond(200, undefined, NO_STORE);
      return collectKey(core, body.secret, 'computer');
    },
  }),
  route({
    method: 'DELETE',
    path: '/v1/key',
    summary: 'Give up the personal key that makes this request',
    async handle({ core, caller }) {
      await giveUpKey(core, caller);
      return { ended: true };
    },
  }),
];
