import { visitOf } from '../audiences.ts';
import type { Chat } from '../feature.ts';
import { aside, buttons, present, text } from '../layout/words.ts';
import { typed } from '../typed.ts';
import type { Block, Line, View } from '../view.ts';
import { SAMPLE_VERB } from './samples.ts';
import { channelsOn, codeOf, type Tester } from './steps.ts';

/** It has no button, so it can tell its id only by being looked at. */
export const REFRESHING: View = {
  title: 'The cards above are samples',
  blocks: [aside('They are deleted when the check ends.')],
};

export function instructionsFor(chat: Chat, { platform, person, user }: Tester & { user: string }): View {
  const visit = visitOf(chat, person, { platform, user, membership: 'member' }, { kind: 'dialog' });
  const code = codeOf(chat.core, person);
  const cancel = typed(visit, 'cancel', code);
  const inChannel: Line =
    platform === 'teams'
      ? [{ code: `/cancel ${code}` }, '. If Teams offers no such command, mention Signoff and type ', cancel]
      : [cancel];
  const look = { style: 'primary', opensDialog: true } as const;
  return {
    title: 'Check this installation',
    blocks: present<Block>(
      text('1. Read the two sample cards in your chat with Signoff, and press Approve on one.'),
      aside(
        'On the first, each value should read as its name says, with no link or preview. The long one should hide no text while it shows Approve.',
      ),
      text('2. In that chat, type ', typed(visit, 'pause', code)),
      channelsOn(chat.core, platform).length > 0
        ? text('3. In a channel that Signoff is in, type ', ...inChannel)
        : text('3. Type ', cancel),
      text('4. Last, press Say what you see, and send the form.'),
      aside('Someone ran signoff check --live as you. None of this decides, pauses or cancels anything.'),
      buttons(visit.privately().button('Say what you see', [SAMPLE_VERB, 'open'], look)),
    ),
  };
}
