import swagger from '@fastify/swagger';
import type { FastifyInstance, FastifySchema } from 'fastify';
import { z } from 'zod';
import { PROBLEMS } from '../wire/problems.ts';
import { VERSION } from '../wire/version.ts';
import type { AnyRoute } from './route.ts';

const jsonSchemaOf = (schema: z.ZodType) => {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return rest;
};

const problem = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.enum(Object.keys(PROBLEMS)),
  detail: z.string(),
});
const refusal = {
  description: 'A refusal',
  content: { 'application/problem+json': { schema: jsonSchemaOf(problem) } },
};

export function schemaOf({ summary, key, body, query, response, creates }: AnyRoute): FastifySchema {
  const answer = response ? jsonSchemaOf(response) : {};
  return {
    summary,
    security: key === 'none' ? [] : [{ [key ?? 'agent']: [] }],
    ...(body && { body: jsonSchemaOf(body) }),
    ...(query && { querystring: jsonSchemaOf(query) }),
    response: {
      ...(creates !== 'always' && {
        200: { ...answer, description: creates ? 'The same request again' : 'Done' },
      }),
      ...(creates && { 201: { ...answer, description: 'Stored' } }),
      default: refusal,
    },
  };
}

/** Serves `/openapi.json`, made from the schemas that requests are checked against. */
export async function describeRoutes(api: FastifyInstance): Promise<void> {
  const bearer = (description: string) => ({ type: 'http' as const, scheme: 'bearer', description });
  const securitySchemes = {
    agent: bearer('An agent’s key'),
    admin: bearer('SIGNOFF_ADMIN_KEY'),
    audit: bearer('SIGNOFF_AUDIT_KEY or SIGNOFF_ADMIN_KEY'),
  };
  await api.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Signoff', version: VERSION },
      components: { securitySchemes },
    },
  });
  api.get('/openapi.json', { schema: { summary: 'This document', security: [] } }, () => api.swagger());
}
