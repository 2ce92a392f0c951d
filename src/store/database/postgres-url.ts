import postgres from 'postgres';

/** What DATABASE_URL asks for, beyond the address and the limits that the driver reads by itself. */
export interface Address {
  url: string;
  /** Ways to connect, in the order to try them. Undefined leaves it to the URL. */
  tlsModes: ('prefer' | 'require' | false | undefined)[];
  /** For whatever answers the connection, which may route by them. */
  startup: Record<string, string>;
  /** Each is a setting of the server's, or is meant for another client. Only the server can tell. */
  parameters: Record<string, string>;
  schema: string | undefined;
}

/** A setting inside `options`, where a backslash escapes the next character. */
const SETTING = /(?<=^|\s)(?:-c\s*|--)([\w.-]+)=((?:\\.|\S)*)/g;

export const parametersOf = (url: string) => new URLSearchParams(url.split('?')[1]);

export function readAddress(url: string): Address {
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new Error('DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/DATABASE.');
  }
  const unread = postgres(url).options.connection as Record<string, string>;
  // Prisma says `schema`, and JDBC `currentSchema`.
  const { options = '', application_name: _, schema, currentSchema, ...parameters } = unread;
  const unchecked = Object.keys(parameters).find((name) => /ssl|tls/i.test(name));
  if (unchecked) {
    throw new Error(
      `Signoff cannot do what ${unchecked} in DATABASE_URL asks. For TLS it takes sslmode, sslrootcert, sslcert and sslkey.`,
    );
  }
  for (const [, name = '', value = ''] of options.matchAll(SETTING))
    parameters[name.replaceAll('-', '_')] = value.replace(/\\(.)/g, '$1');
  const routing = options.replace(SETTING, '').trim();
  const named = parametersOf(url);
  return {
    url,
    tlsModes: tlsModesOf(named),
    startup: {
      application_name: named.get('application_name') ?? 'signoff',
      ...(routing && { options: routing }),
    },
    parameters,
    schema: schema ?? currentSchema,
  };
}

/** Unless told otherwise, as psql does: with TLS if the server offers it, and without if it then refuses. */
function tlsModesOf(named: URLSearchParams): Address['tlsModes'] {
  // node-postgres's word for `require`, which Heroku's guides use.
  if (named.get('sslmode') === 'no-verify') return ['require'];
  const { PGSSLMODE, PGSSL } = process.env;
  const isSaid = PGSSLMODE || PGSSL || [...named.keys()].some((name) => name.startsWith('ssl'));
  return isSaid ? [undefined] : ['prefer', false];
}
