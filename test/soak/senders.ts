import { AsyncLocalStorage } from 'node:async_hooks';
import { subscribe } from 'node:diagnostics_channel';

/** The arguments with which `node` has a process name itself in each of its requests. */
export const NAME_TAG = ['--import', new URL('./name-tag.mjs', import.meta.url).href];

const senders = new AsyncLocalStorage();
subscribe('http.server.request.start', ({ request }) =>
  senders.enterWith(Number(request.headers['x-sender'])),
);

/** The id of the process whose request a simulator is serving. */
export const sender = () => senders.getStore();
