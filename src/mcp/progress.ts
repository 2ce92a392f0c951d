import type { Progress, ProgressToken, ServerContext } from '@modelcontextprotocol/server';

const BEAT_MS = 10_000;
const SMALLEST_STEP = 0.001;

export interface Reporter {
  /** Passes on what the tool reports. */
  relay(progress: Progress): void;
  /** Says this now, and again at each beat. */
  say(message: string): void;
  stop(): void;
}

/** Some hosts give up on a call that reports no progress. The protocol wants each number above the last. */
export function reporterFor({ notify }: ServerContext['mcpReq'], progressToken: ProgressToken): Reporter {
  let last: Progress | undefined;
  function send(progress: Progress): void {
    last = progress;
    // It fails only when the client has gone.
    notify({ method: 'notifications/progress', params: { ...progress, progressToken } }).catch(() => {});
  }
  const nudge = (update?: Partial<Progress>) =>
    send({ ...last, ...update, progress: (last?.progress ?? 0) + SMALLEST_STEP });
  const beat = setInterval(nudge, BEAT_MS);
  return {
    relay: (progress) => (last && progress.progress <= last.progress ? nudge(progress) : send(progress)),
    say: (message) => nudge({ message }),
    stop: () => clearInterval(beat),
  };
}
