import { compileCondition } from '../../policy/condition.ts';
import type { Path, Report } from '../errors.ts';
import { EXPECT_VARIABLES, placeholdersIn } from '../placeholders.ts';
import type { HttpRequest } from '../schema/http.ts';
import type { Config } from '../schema/index.ts';
import type { ToolSettings } from '../schema/tools.ts';
import { checkCompiles, checkNames } from './references.ts';
import { checkArgument } from './tools.ts';

const REQUESTS = ['http', 'verify', 'precondition', 'dry_run'] as const;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const OWN_HEADERS = /^(host|content-length|transfer-encoding|connection|keep-alive|upgrade|expect)$/i;

export function checkHttp(config: Config, report: Report): void {
  for (const [name, { owner, env, file, oauth }] of Object.entries(config.credentials)) {
    const at = ['credentials', name];
    checkNames(config, report, [...at, 'owner'], 'person', owner);
    if ([env, file, oauth].filter(Boolean).length !== 1) report(at, 'needs one of env, file and oauth');
    if (oauth && !oauth.client_secret && !oauth.refresh_token)
      report([...at, 'oauth'], 'needs a client_secret, a refresh_token or both');
  }
  for (const [name, tool] of Object.entries(config.tools)) checkTool(config, report, name, tool);
}

function checkTool(config: Config, report: Report, name: string, tool: ToolSettings): void {
  const served = Object.keys(config.mcp_servers).some((server) => name.startsWith(`${server}.`));
  for (const key of REQUESTS) {
    const request = tool[key];
    if (!request) continue;
    const at = ['tools', name, key];
    if (!tool.http && !served) report(at, 'works only for a tool that Signoff runs; add http:');
    checkRequest(report, at, request);
    for (const [path, template] of templatesOf(request)) {
      const roots = ['args', 'idempotency_key'];
      if (key === 'verify') roots.push('result');
      if (path[0] === 'headers' && (tool.credential || served)) roots.push('credential');
      for (const placeholder of placeholdersIn(template)) {
        const [root = '', argument] = placeholder.split('.');
        if (!roots.includes(root)) report([...at, ...path], misplaced(placeholder, root));
        else if (root === 'args' && argument)
          checkArgument(config, report, [...at, ...path], [name], argument);
      }
    }
  }
  for (const key of ['precondition', 'verify'] as const) {
    const test = tool[key];
    if (test)
      checkCompiles(report, ['tools', name, key, 'expect'], () =>
        compileCondition(test.expect, EXPECT_VARIABLES[key]),
      );
  }
  const { http, dry_run } = tool;
  const asSent = ({ method, url, body, headers = http?.headers }: HttpRequest) =>
    JSON.stringify([method, url, body, headers]);
  if (http && dry_run && asSent(http) === asSent(dry_run))
    report(['tools', name, 'dry_run'], 'is the same request as http, so it would run before anyone approved');
}

function checkRequest(report: Report, at: Path, { method, url, headers = {}, body }: HttpRequest): void {
  if (method === 'GET' && body != null) report([...at, 'body'], 'a GET has no body; set another method');
  if (url.includes('#')) report([...at, 'url'], 'what follows # is never sent; write %23');
  if (/[{}]/.test(placeholdersIn(url).reduce((rest, one) => rest.replace(`{${one}}`, ''), url)))
    report([...at, 'url'], 'write a placeholder as {args.name}');
  checkHeaderNames(report, at, headers);
  for (const [path, value] of leavesOf(body, ['body'])) {
    if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER)
      report([...at, ...path], 'is past 2^53 and would be rounded; put it in quotes');
  }
}

export function checkHeaderNames(report: Report, at: Path, headers: object, own?: RegExp): void {
  for (const header of Object.keys(headers)) {
    if (!HEADER_NAME.test(header)) report([...at, 'headers', header], 'is not a header’s name');
    if (OWN_HEADERS.test(header) || own?.test(header))
      report([...at, 'headers', header], 'is set by Signoff; leave it out');
  }
}

const templatesOf = ({ url, headers, body }: HttpRequest) =>
  leavesOf({ url, headers, body }, []).filter((leaf): leaf is [Path, string] => typeof leaf[1] === 'string');

function leavesOf(value: unknown, path: Path): [Path, unknown][] {
  if (typeof value !== 'object' || value === null) return [[path, value]];
  return Object.entries(value).flatMap(([key, inner]) =>
    leavesOf(inner, [...path, Array.isArray(value) ? Number(key) : key]),
  );
}

function misplaced(placeholder: string, root: string): string {
  if (root === 'credential') return '{credential} works only in a header, of a tool that names a credential';
  if (root === 'result') return `{${placeholder}} works only in verify`;
  return `{${placeholder}} names nothing; did you mean {args.${placeholder}}?`;
}
