import type { Transport } from '../../client/link.ts';

/** Loading `fetch` alone takes several times as long as Node takes to start. */
export const nodeTransport: Transport = (url, { body, ...options }) =>
  new Promise((resolve, reject) => {
    const { request } = process.getBuiltinModule(/^https:/i.test(url) ? 'node:https' : 'node:http') as Http;
    request(url, { ...options, agent: false }, (response) => {
      let text = '';
      response.setEncoding('utf8');
      response.on('data', (chunk) => {
        text += chunk;
      });
      response.on('end', () => resolve({ status: response.statusCode ?? 0, text }));
      response.on('error', reject);
    })
      .on('error', reject)
      .end(body);
  });

type Http = typeof import('node:http');
