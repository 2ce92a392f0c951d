import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';

export interface Tokens {
  access: string;
  renewAt: number;
  /** The latest refresh token, where the provider rotates them. */
  refresh?: string | undefined;
}

export function seal(key: Buffer, tokens: Tokens): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', key, nonce);
  const text = Buffer.concat([cipher.update(JSON.stringify(tokens)), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), text]).toString('base64');
}

export function unseal(key: Buffer, sealed: string): Tokens | undefined {
  const bytes = Buffer.from(sealed, 'base64');
  try {
    const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, 12));
    decipher.setAuthTag(bytes.subarray(12, 28));
    return JSON.parse(Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString());
  } catch {
    return undefined;
  }
}
