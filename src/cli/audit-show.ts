import type { Dossier } from '../operations/audit/dossier.ts';

type Event = Dossier['events'][number];

/** One call for a person to read. Whatever was written appears only as JSON, so it cannot pass for a heading. */
export function describeCall(dossier: Dossier): string {
  const { ref, agent, task, tool, state, state_reason, digest, policy, snapshot, votes } = dossier;
  const rule = snapshot.matched_rule === null ? undefined : policy.config?.rules[snapshot.matched_rule - 1];
  const { key: _key, ...settings } = policy.config?.agents[agent] ?? {};
  const hidden = dossier.private && ['Private: its text is shown to no key.'];
  const sections: [string, string[]][] = [
    ['Schema', json(dossier.schema ?? undefined)],
    ['Call', hidden || json(dossier.call)],
    ['Errors', json('errors' in dossier ? dossier.errors : undefined)],
    ['Decision', json(dossier.decision)],
    [
      `Policy: version ${policy.version}, activated ${policy.activated_at}`,
      json({ agent: settings, rule: rule ?? null, snapshot }),
    ],
    ['Who saw it', orElse(dossier.seen.map(sighting), 'Nobody was shown it.')],
    [
      'Who answered',
      orElse(
        votes.map(({ at, person, vote, platform }) => `${at}  ${person}: ${vote}, in ${platform}`),
        'Nobody.',
      ),
    ],
    ['Notes', json('notes' in dossier ? dossier.notes : undefined)],
    ['Result', json(dossier.result)],
    ['Ledger', dossier.events.map(({ at, seq, type, actor }) => `${at}  #${seq} ${type} by ${actor}`)],
  ];
  return [
    `Call ${ref} of ${agent} to ${tool ?? 'an unknown tool'}${task ? `, in task ${task}` : ''}`,
    `State   ${state}${state_reason ? `: ${state_reason}` : ''}`,
    `Digest  ${digest} (${matchOf(dossier)})`,
    ...sections.flatMap(([title, lines]) =>
      lines.length > 0 ? ['', title, ...lines.map((line) => `  ${line}`)] : [],
    ),
  ].join('\n');
}

const json = (value: unknown): string[] =>
  value === undefined ? [] : JSON.stringify(value, null, 2).split('\n');

const orElse = (lines: string[], otherwise: string): string[] => (lines.length > 0 ? lines : [otherwise]);

function matchOf({ matches_ledger }: Dossier): string {
  if (matches_ledger === null) return 'its text is not kept';
  return matches_ledger ? 'the stored call matches the ledger' : 'the stored call does NOT match the ledger';
}

function sighting({ at, type, actor, data }: Event): string {
  const { platform, person, channel, arguments: shown, page, of } = data ?? {};
  if (type === 'call.reviewed')
    return `${at}  ${actor} opened it privately${page ? `, page ${page} of ${of}` : ''}`;
  if (person) return `${at}  ${person} got the card by direct message in ${platform}`;
  return `${at}  channel ${channel} got the card in ${platform}, ${shown ? 'with the arguments that it may see' : 'with no arguments'}`;
}
