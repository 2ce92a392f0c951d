import { hash } from 'node:crypto';
import type { PlatformName } from '../../config/schema/people.ts';
import { keepCopy } from '../../operations/outbox.ts';
import { subjectFor } from '../../rules/jobs.ts';
import type { Chat, Feature } from '../feature.ts';
import { aside } from '../layout/words.ts';

/** Remembers a reply that stays in a shared conversation, so that a wider audience finds it gone. */
export function keepReply(
  { core }: Chat,
  platform: PlatformName,
  conversation: string,
  message: string,
): Promise<void> {
  const subject = subjectFor('reply', hash('sha1', `${conversation}/${message}`));
  const postedAt = core.store.now();
  return keepCopy(core, {
    subject,
    platform,
    address: conversation,
    conversation,
    message,
    postedAt,
    digest: '',
    exposed: true,
    bare: false,
  });
}

export const oldReplies: Feature = {
  planners: {
    reply: async () => ({
      destinations: [],
      wanted: false,
      retire: true,
      view: () => ({
        title: 'An earlier reply',
        blocks: [
          aside(
            'It was taken down, because it may not be for everyone who reads this conversation. Ask again.',
          ),
        ],
      }),
    }),
  },
};
