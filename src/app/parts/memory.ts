import { memoryRoutes } from '../../api/memory.ts';
import { readersOfChannel } from '../../chat/memory/messages.ts';
import { dropOldReadings, forgetExpired, raiseReviews } from '../../operations/memory/sweep.ts';
import type { PartMaker } from '../part.ts';

/** Memories and task messages. */
export const memory: PartMaker = (context) => {
  const { core } = context;
  return {
    routes: memoryRoutes((channel) => readersOfChannel(context, channel)),
    sweeps: [
      { name: 'expired memories', everySeconds: 3, run: () => forgetExpired(core) },
      { name: 'memory reviews', everySeconds: 3, run: () => raiseReviews(core) },
      { name: 'memory readings', everySeconds: 600, run: () => dropOldReadings(core) },
    ],
  };
};
