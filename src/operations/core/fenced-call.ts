import type { Call } from '../../rules/calls/call.ts';
import type { Core } from './core.ts';
import { found } from './facts.ts';
import { recall, type Scene, sceneInTurn } from './step.ts';
import { fenced, type Turn } from './turn.ts';

/** A turn about one call, for work that writes more than a step can. */
export async function fencedCall<T>(
  core: Core,
  ref: string,
  work: (call: Call, scene: Scene, turn: Turn) => Promise<T>,
): Promise<T> {
  const { agent } = found(await recall(core, ref), 'call');
  return fenced(core, [agent], async (turn) => {
    const scene = await sceneInTurn(core, turn, { agent, ref });
    return work(found(scene.call, 'call'), scene, turn);
  });
}
