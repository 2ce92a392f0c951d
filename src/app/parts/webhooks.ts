import { WebhookSender } from '../../worker/webhooks.ts';
import type { PartMaker } from '../part.ts';

export const webhooks: PartMaker = ({ core }) => {
  const sender = new WebhookSender(core);
  return {
    jobs: { webhook: (job) => sender.send(job) },
    onConfig: async () => sender.onConfig(),
    drain: () => sender.drain(),
  };
};
