import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { visible } from '../audience/visible.ts';
import { loadEnv, readSettings } from '../config/settings.ts';
import type { Counts, Evidence } from '../operations/audit/evidence.ts';
import { ChainCheck, type Trust, UNSIGNED } from '../rules/audit/chain-check.ts';
import { ledgerKeyOf, PUBLIC_KEY } from '../rules/audit/ledger-key.ts';
import { checkpointOf } from '../rules/audit/seal.ts';
import { isoTime } from '../wire/primitives.ts';
import { askServer, bodyOf } from './server-link.ts';

const MOST_FINDINGS_SHOWN = 100;

/** Hashes and signatures are checked here, so the server is not taken at its word about the chain. */
export async function verifyLedger(keys: string[], checkpoint: string | undefined): Promise<number> {
  const trust = trustOf(keys, checkpoint);
  let findings = 0;
  const report = (finding: string) => {
    if (++findings <= MOST_FINDINGS_SHOWN) console.log(visible(finding));
  };
  const chain = new ChainCheck(trust, report);
  const notes: string[] = [];
  let counts: Counts | undefined;

  const input = Readable.from(bodyOf(await askServer('/audit/chain', 'audit')));
  for await (const text of createInterface({ input })) {
    const line = JSON.parse(text) as Evidence;
    if ('event' in line) chain.event(line.event);
    else if ('seal' in line) chain.seal(line.seal);
    else if ('finding' in line) report(line.finding);
    else if ('end' in line) counts = line.end;
    else if (!trust.signers.some((signer) => PUBLIC_KEY.test(signer))) {
      trust.signers.push(line.signer ?? UNSIGNED);
      if (line.signer)
        notes.push('The key is the one that the server names. Keep it, and pass it as --key next time.');
    }
  }
  if (!counts) throw new Error('The server broke off before the end of the ledger, so nothing is proven.');
  chain.end();

  if (findings > 0) {
    console.log(`\nThe ledger does NOT verify: ${findings} ${findings === 1 ? 'finding' : 'findings'}.`);
    return 1;
  }
  console.log(summaryOf(chain, trust, counts, notes));
  return 0;
}

function trustOf(keys: string[], typed: string | undefined): Trust {
  const signers = keys.map((key) => key.trim().toLowerCase());
  if (!signers.every((key) => key === UNSIGNED || PUBLIC_KEY.test(key)))
    throw new Error(`--key takes a public key as verify prints it, 64 hex digits, or "${UNSIGNED}".`);
  const checkpoint = typed?.trim().toLowerCase();
  if (checkpoint !== undefined && !/^[1-9]\d*:[0-9a-f]{64}$/.test(checkpoint))
    throw new Error('--checkpoint takes one as verify prints it: a number, a colon and 64 hex digits.');
  const { ledgerKey } = readSettings(loadEnv('.'));
  return { signers: ledgerKey ? [...signers, ledgerKeyOf(ledgerKey).publicKey] : signers, checkpoint };
}

function summaryOf(
  { head, sealedEvents, late }: ChainCheck,
  trust: Trust,
  counts: Counts,
  notes: string[],
): string {
  const row = (name: string, value: number | string) => `  ${name.padEnd(16)}${value.toLocaleString('en')}`;
  const caveats = [
    ...notes,
    trust.signers.includes(UNSIGNED) &&
      'Without SIGNOFF_LEDGER_KEY, whoever can write to the database can also seal it anew. Only a checkpoint shows that.',
    trust.checkpoint
      ? `Nothing up to seal ${Number.parseInt(trust.checkpoint, 10)} has changed since your checkpoint.`
      : 'A cut tail shows only against a checkpoint. Keep this one elsewhere, and pass it as --checkpoint next time.',
    ...late.map(
      ({ first, last, oldestEventAt }) =>
        `Seal ${first.number} was made at ${isoTime(first.sealedAt)}, over an hour after its events began at ${isoTime(oldestEventAt)}.` +
        (last > first.number ? ` Those up to seal ${last} were late too.` : ''),
    ),
    late.length > 0 &&
      'A seal is late if no server ran in between, or a backup was restored. Otherwise it was made anew.',
  ];
  return [
    'The ledger verifies.',
    row('Sealed events', sealedEvents),
    row('Not yet sealed', counts.unsealed),
    row('Calls checked', counts.calls),
    row('Calls erased', counts.erased),
    row('Signed by', head?.signer ?? 'nobody'),
    row('Checkpoint', head ? checkpointOf(head) : 'none yet'),
    '',
    ...caveats.filter(Boolean),
  ].join('\n');
}
