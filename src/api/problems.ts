import { type ServerResponse, STATUS_CODES } from 'node:http';
import type { ErrorObject } from 'ajv';
import type { FastifyError, FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import { isUnavailable } from '../store/database/index.ts';
import { headersFor, PROBLEMS, Problem, type ProblemDocument } from '../wire/problems.ts';

function answerTo({ code, message }: Problem) {
  const status = PROBLEMS[code];
  const document: ProblemDocument = {
    type: 'about:blank',
    title: STATUS_CODES[status] ?? '',
    status,
    code,
    detail: message,
  };
  const headers = { 'content-type': 'application/problem+json', ...headersFor(status) };
  return { status, headers, body: JSON.stringify(document) };
}

export function sendProblem(reply: FastifyReply, problem: Problem): FastifyReply {
  const { status, headers, body } = answerTo(problem);
  return reply.code(status).headers(headers).send(body);
}

/** For a request that Fastify has not seen. */
export function writeProblem(response: ServerResponse, problem: Problem): void {
  const { status, headers, body } = answerTo(problem);
  response.writeHead(status, headers).end(body);
}

export function problemOf(error: FastifyError, log: Logger): Problem {
  if (error instanceof Problem) return error;
  if (error.validation)
    return new Problem(
      'invalid_request',
      describe(error.validation as ErrorObject[], error.validationContext),
    );
  if (error.statusCode === 415)
    return new Problem('unsupported_media_type', 'Send the body as application/json.');
  if (isUnavailable(error)) {
    return new Problem(
      'unavailable',
      'The database cannot be reached, so nothing is permitted. Send the same request again.',
    );
  }
  if (error.statusCode && error.statusCode < 500)
    return new Problem('invalid_request', 'The request is not well-formed HTTP.');
  log.error({ err: error }, 'A request failed');
  return new Problem('internal', 'Signoff failed to handle the request. Its log says why.');
}

function describe([error]: ErrorObject[], part = 'body'): string {
  const { instancePath = '', params = {}, message = 'is not valid' } = error ?? {};
  const where = instancePath === '' ? `The ${part}` : `${instancePath.slice(1)} in the ${part}`;
  if ('additionalProperty' in params)
    return `${where} has an unknown field: ${String(params.additionalProperty).slice(0, 100)}.`;
  return `${where} ${message}${'allowedValues' in params ? `: ${params.allowedValues.join(', ')}` : ''}.`;
}
