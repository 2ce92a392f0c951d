import { baseName, isUnknown, isVague } from '../../text.ts';
import {
  type Context,
  handlers,
  type Invocation,
  placesOf,
  touch,
  UNCLEAR_COMMAND,
  works,
} from '../context.ts';
import { readOptions } from '../options.ts';

const LOOPBACK = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])(:\d+)?$/;

/** With the port, where one is named. Undefined if programs might disagree on it. */
function hostOf(address: string): string | undefined {
  const authority = /^(?:[a-z+]+:\/\/)?(?:git@)?([\w.-]+|\[[\da-f:]+\])(:\d+)?(?:[/?#]|$)/i.exec(address);
  return authority ? URL.parse(`http://${authority[1]}${authority[2] ?? ''}`)?.host : undefined;
}

export const isLoopback = (address: string): boolean => LOOPBACK.test(hostOf(address) ?? '');

export const OTHER_COMPUTER = 'it connects to another computer or service';

/** An option or a variable that points a program at a server, such as `--host db.example.com` or `PGHOST`. */
export function namesOtherComputer(setting: string, value: string): boolean {
  const isService = /^(jdbc:)?(postgres(ql)?|mysql|mongodb|rediss?|amqps?|smtps?)(\+\w+)?:\/\//.test(value);
  if (!isService && !/(host|hostname|server|brokers?)$|^-h$/i.test(setting)) return false;
  const host = value.replace(/^[\w:+]+:\/\/([^/]*@)?/, '');
  return /^[\w-]+(\.[\w-]+)+([:/,]|$)/.test(host) && !isLoopback(host);
}

export function judgeUrl(context: Context, address: string): void {
  const { findings } = context;
  const host = hostOf(address);
  if (/^(file|sqlite):/i.test(address))
    touch(context, 'use', [address.replace(/^\w+:(\/\/(localhost)?)?/, '').replace(/%.*/, '\0')]);
  else if (!/^((git\+)?(https?|ssh|git|ftp):\/\/|[^:]*(:\d|\/|$)|\[)/i.test(address))
    findings.ask(OTHER_COMPUTER);
  else if (!host || isUnknown(address))
    findings.ask('it connects to an address that holds a login, or is known only once it runs');
  else if (/^(169\.254\.|metadata\b|\[fd00:ec2)/.test(host))
    findings.ask('it asks the cloud’s metadata service, which gives out secrets');
  else findings.need({ kind: 'fetch', host });
}

interface Downloader {
  /** The options that only fetch, without and with a value. Any other asks. */
  plain: string;
  valued: string;
  /** Those that name a file to write, and those that carry a body or a login. */
  output: string;
  body: string;
  method: string;
}

const CURL: Downloader = {
  plain: `-s -S -L -f -i -I -v -k -O -J -N -g -4 -6 -# --silent --show-error --location --fail --fail-with-body --include --head
    --verbose --insecure --remote-name --compressed --create-dirs --progress-bar --no-progress-meter --http1.1 --http2 --tlsv1.2
    --retry-all-errors --retry-connrefused --no-buffer --ipv4`,
  valued:
    '-H --header -A --user-agent -w --write-out -m --max-time --connect-timeout --retry --retry-delay --retry-max-time --max-redirs -r --range -C --proto --url',
  output: '-o --output -D --dump-header --output-dir -c --cookie-jar',
  body: '-d --data --data-raw --data-binary --data-urlencode --json -F --form -T --upload-file -u --user -b --cookie',
  method: '-X --request',
};

const WGET: Downloader = {
  plain:
    '-q -c -S -v -n -N -4 --quiet --continue --spider --no-verbose --show-progress --no-check-certificate --server-response',
  valued: '--header -U --user-agent -T --timeout -t --tries --progress',
  output: '-O --output-document -P --directory-prefix -o',
  body: '--post-data --post-file --body-data --body-file',
  method: '--method',
};

function download(call: Invocation, { plain, valued, output, body, method }: Downloader): void {
  const { findings, name } = call;
  const withValue = `${valued} ${output} ${body} ${method}`;
  const { operands, values, has, hasOnly } = readOptions(call.args, withValue);
  const addresses = [...operands, ...values('--url')];
  const sends = has(body) || values(method).some((verb) => !/^(GET|HEAD|OPTIONS)$/i.test(verb));
  const headers = values('-H --header -A -U --user-agent');

  // A request to the developer's own server is how it is tried out, and is work in the folder.
  const isLocal = addresses.every(isLoopback) && !/delete/i.test(values(method).join());
  if (sends && !isLocal) findings.ask(`${name} sends data to another computer`);
  else if (!hasOnly(`${plain} ${withValue}`))
    findings.ask(`${name} has an option that may do more than fetch`);
  else if (
    !isLocal &&
    headers.some((header) => isUnknown(header) || /^@|auth|cookie|token|key|method/i.test(header))
  )
    findings.ask(`${name} sends a header that may hold a secret`);
  if (sends) works(call);
  if (values(body).some(isUnknown)) findings.ask(UNCLEAR_COMMAND);
  touch(call, 'read', [
    ...values(body).flatMap((data) => /(?:^|=)[@<]([^;]+)/.exec(data)?.[1] ?? []),
    ...values('--upload-file --post-file --body-file'),
    ...(name === 'curl' ? values('-T') : []),
  ]);
  for (const address of addresses) judgeUrl(call, address);

  const keepsName = name === 'curl' ? has('-O --remote-name') : !has('-O --output-document --spider');
  const [into = '.'] = values('-P --directory-prefix --output-dir');
  const named = keepsName
    ? addresses.map((address) => `${into}/${baseName(address.replace(/\?.*/s, ''))}`)
    : [];
  const files = [...values(output).filter((file) => file !== into), ...named];
  touch(call, 'write', files);
  for (const path of files.flatMap((file) => placesOf(call, file))) findings.downloaded.add(path);
}

export const NETWORK = handlers({
  curl: (call) => download(call, CURL),
  wget: (call) => download(call, WGET),
  'ping|dig|nslookup|host|traceroute|whois'(call) {
    for (const host of readOptions(call.args, '-c -W -w -i -t').operands.filter(
      (word) => !/^(\+|[A-Z]+$)/.test(word),
    )) {
      if (isVague(host)) call.findings.ask(UNCLEAR_COMMAND);
      else judgeUrl(call, host.replace(/^@/, ''));
    }
  },
});
