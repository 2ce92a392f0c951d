import { execFileSync } from 'node:child_process';
import path from 'node:path';

/** Writes a certificate for these hosts that is its own authority, and returns the two paths. */
export function selfSigned(folder, hosts, user = {}) {
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => path.join(folder, name));
  const request =
    'req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=sample';
  const names = `subjectAltName=${hosts.map((host) => `DNS:${host}`)}`;
  execFileSync('openssl', [...request.split(' '), '-addext', names, '-out', cert, '-keyout', key], {
    stdio: 'pipe',
    ...user,
  });
  return { cert, key };
}
