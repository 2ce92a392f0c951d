import { RESTORES, type Restore } from '../../rules/audit/lineage.ts';
import type { Chat } from '../feature.ts';
import { aside, text } from '../layout/words.ts';
import type { View } from '../view.ts';

/** `ref` has how it is known, the time of the newest event that was left, and when it was noticed. */
export function restoreNotice(_chat: Chat, ref: string): View {
  const [restore, reached, noticed] = ref.split('/');
  return {
    title: `Signoff’s database ${restore === 'copy' || restore === 'timeline' ? 'may have' : 'has'} gone back in time`,
    blocks: [
      text(`${RESTORES[restore as Restore]}. It holds nothing after `, { time: Number(reached) }, '.'),
      text(
        { bold: 'Later pauses may be lost. ' },
        'Repeat any pause, cancel, revocation or forgetting of a memory made since then.',
      ),
      text(
        'So that no approval is used twice, calls that waited have expired, and grants and earlier buttons no longer work. Writes that were allowed or running are unknown, and their approvers are asked what happened.',
      ),
      aside('Noticed at ', { time: Number(noticed) }),
    ],
  };
}
