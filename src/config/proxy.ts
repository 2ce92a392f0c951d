import { unescape as percentDecoded } from 'node:querystring';
import { ConfigError } from './errors.ts';
import type { Env } from './expand.ts';

/** Plain HTTP is for loopback alone, so one proxy serves all that goes out. The first of these that is set names it. */
const PROXY_NAMES = ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY'];
const EXCEPTION_NAMES = ['no_proxy', 'NO_PROXY'];

export interface ProxySettings {
  origin: string;
  /** A user and a password, with a colon between. */
  login: string | undefined;
  /** The entries of NO_PROXY, in lower case. */
  exceptions: string[];
}

const setIn = (env: Env, names: string[]) => names.filter((name) => env[name]?.trim());

/** Those that are set, for a program that Signoff starts. */
export const proxyVariables = (env: Env): Record<string, string> =>
  Object.fromEntries(setIn(env, [...PROXY_NAMES, ...EXCEPTION_NAMES]).map((name) => [name, env[name] ?? '']));

export const proxyUrls = (env: Env): string[] => setIn(env, PROXY_NAMES).map((name) => withScheme(env[name]));

const withScheme = (text = '') => (text.includes('://') ? text.trim() : `http://${text.trim()}`);

export function proxyIn(env: Env): ProxySettings | undefined {
  const [name] = setIn(env, PROXY_NAMES);
  if (!name) return undefined;
  const url = URL.parse(withScheme(env[name]));
  if (!url || !/^https?:$/.test(url.protocol) || url.pathname + url.search + url.hash !== '/') {
    throw new ConfigError([
      `${name} must look like http://HOST:PORT or https://USER:PASSWORD@HOST:PORT, with any / ? or # in the password percent-encoded. SOCKS is not supported`,
    ]);
  }
  const exceptions = setIn(env, EXCEPTION_NAMES).map((one) => env[one]);
  return {
    origin: url.origin,
    login: url.username ? percentDecoded(`${url.username}:${url.password}`) : undefined,
    exceptions:
      exceptions
        .join()
        .toLowerCase()
        .match(/[^\s,]+/g) ?? [],
  };
}
