import { within } from '../operations/within.ts';
import type { Chat } from './feature.ts';

const FRESH_MS = 2_000;
const ANSWER_WITHIN_MS = 5_000;
/** Kubernetes gives a probe one second, and a slow platform must not fail it. */
const WAIT_MS = 500;

/**
 * Whether a platform answers now. It is asked only when someone wants to know, and not again for two seconds.
 * While it is slow, its last answer stands.
 */
export function whetherAnswering(ask: () => Promise<boolean>): () => Promise<boolean> {
  let answering = false;
  let freshUntil = 0;
  let asking: Promise<void> | undefined;
  async function refresh() {
    answering = (await within(ANSWER_WITHIN_MS, ask()).catch(() => false)) === true;
    freshUntil = performance.now() + FRESH_MS;
    asking = undefined;
  }
  return async () => {
    if (performance.now() >= freshUntil) asking ??= refresh();
    if (asking) await within(WAIT_MS, asking);
    return answering;
  };
}

/** By the name of each platform that is set up, as this process finds it. */
export async function platformHealth({ platforms }: Chat): Promise<Record<string, boolean>> {
  const states = Object.values(platforms).map(async (platform) => [
    platform.name,
    await platform.connected(),
  ]);
  return Object.fromEntries(await Promise.all(states));
}
