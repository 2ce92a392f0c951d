import { createPrivateKey, createPublicKey, hkdfSync, sign, verify } from 'node:crypto';

/** An Ed25519 key. Whoever has `publicKey` can check a seal, and cannot make one. */
export interface LedgerKey {
  publicKey: string;
  sign(message: string): string;
}

/** The DER that comes before a raw Ed25519 key (RFC 8410). */
const PRIVATE_PREFIX = '302e020100300506032b657004220420';
const PUBLIC_PREFIX = '302a300506032b6570032100';

export const PUBLIC_KEY = /^[0-9a-f]{64}$/;

/** The same secret gives the same key on every replica. */
export function ledgerKeyOf(secret: string): LedgerKey {
  const seed = Buffer.from(hkdfSync('sha256', secret, '', 'signoff ledger key', 32)).toString('hex');
  const key = createPrivateKey({
    key: Buffer.from(PRIVATE_PREFIX + seed, 'hex'),
    format: 'der',
    type: 'pkcs8',
  });
  const der = createPublicKey(key).export({ format: 'der', type: 'spki' });
  return {
    publicKey: der.toString('hex').slice(PUBLIC_PREFIX.length),
    sign: (message) => sign(null, Buffer.from(message), key).toString('hex'),
  };
}

export function isSignedBy(publicKey: string, message: string, signature: string): boolean {
  if (!PUBLIC_KEY.test(publicKey)) return false;
  const key = Buffer.from(PUBLIC_PREFIX + publicKey, 'hex');
  return verify(
    null,
    Buffer.from(message),
    { key, format: 'der', type: 'spki' },
    Buffer.from(signature, 'hex'),
  );
}
