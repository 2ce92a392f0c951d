import { subscribe } from 'node:diagnostics_channel';

// Loaded into each replica, so that the run can tell which process posted a message.
subscribe('undici:request:create', ({ request }) => request.addHeader('x-sender', String(process.pid)));
