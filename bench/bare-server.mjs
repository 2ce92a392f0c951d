// The least that Node can do for a waiting claim: hold the request, then refuse it.
import { createServer } from 'node:http';

createServer({ keepAliveTimeout: 72_000 }, (request, response) => {
  const wait = request.url.split('?wait=')[1];
  const answer = () => response.writeHead(wait ? 409 : 200).end('{}');
  request.resume().on('end', () => setTimeout(answer, (wait ?? 0) * 1000));
}).listen(process.env.PORT, '127.0.0.1');
