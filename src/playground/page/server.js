/** @import { Screen, Setup } from '../screen.ts' */
import { byId } from './dom.js';

const RETRY_MS = 1000;
const NO_ANSWER = 'The playground did not answer. Look again once it is back.';

/** @returns {Promise<Setup>} */
const fetchSetup = async () => (await fetch('setup')).json();

export const setup = await fetchSetup();

/**
 * Sends a gesture, and resolves with any notice for the person who made it.
 * @param {object} gesture
 * @returns {Promise<string | undefined>}
 */
export async function act(gesture) {
  try {
    const response = await fetch('act', { method: 'POST', body: JSON.stringify(gesture) });
    return (await response.json()).notice;
  } catch {
    return NO_ANSWER;
  }
}

/** @type {AbortController | undefined} */
let watching;

/**
 * Shows one viewer's screen as it changes, in place of the last one's. While the connection is down, it says so
 * and keeps trying.
 * @param {{ as: string, place: string }} viewer
 * @param {(screen: Screen) => void} show
 */
export async function watch({ as, place }, show) {
  watching?.abort();
  watching = new AbortController();
  const { signal } = watching;
  // A browser has six connections to a host, so tabs in the background give theirs up.
  while (!signal.aborted && !document.hidden) {
    const now = await fetchSetup().catch(() => undefined);
    if (now && now.run !== setup.run) return location.reload();
    if (now && !signal.aborted) await stream(new URLSearchParams({ as, place }), show, signal);
    if (signal.aborted) return;
    byId('offline').hidden = false;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/**
 * Resolves when the stream breaks or is given up.
 * @param {URLSearchParams} query
 * @param {(screen: Screen) => void} show
 * @param {AbortSignal} signal
 */
async function stream(query, show, signal) {
  const source = new EventSource(`live?${query}`);
  source.onmessage = ({ data }) => {
    byId('offline').hidden = true;
    show(JSON.parse(data));
  };
  await new Promise((resolve) => {
    source.onerror = resolve;
    signal.onabort = resolve;
  });
  source.close();
}
