import { BlockList, isIP } from 'node:net';

const LOOPBACK = ['localhost', '127.0.0.0/8', '::1'];

/** Whether a host is on loopback, or among the entries of NO_PROXY. No name is looked up. */
export function isDirect(exceptions: string[], hostname: string, port: string): boolean {
  const host = hostname.replace(/^\[|\]$|\.$/g, '');
  return [...LOOPBACK, ...exceptions].some((entry) => {
    const [, name = entry, onlyPort = port] = /^(\[.+\]|[^:]+):(\d+)$/.exec(entry) ?? [];
    return onlyPort === port && covers(name.replace(/^\[|\]$|^\*?\.|\.$/g, ''), host);
  });
}

function covers(entry: string, host: string): boolean {
  if (entry === '*') return true;
  if (!isIP(host)) return host === entry || host.endsWith(`.${entry}`);
  const [address = '', prefix] = entry.split('/');
  const most = isIP(address) === 4 ? 32 : 128;
  const bits = prefix ? Number(prefix) : most;
  if (!isIP(address) || !Number.isInteger(bits) || bits < 0 || bits > most) return false;
  const range = new BlockList();
  range.addSubnet(address, bits, familyOf(address));
  return range.check(host, familyOf(host));
}

const familyOf = (address: string) => (isIP(address) === 4 ? 'ipv4' : 'ipv6');
