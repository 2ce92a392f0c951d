type Window = readonly [ms: number, most: number];

const SENDS: Window[] = [
  [1_000, 7],
  [2_000, 8],
  [30_000, 60],
  [3_600_000, 1_800],
];
const ROSTER_READS: Window[] = SENDS.map(([ms, most]) => [ms, most * 2]);
const TENANT: Window[] = [[1_000, 50]];
const REMEMBERED = 3_600;

/** Microsoft's published limits: for each conversation, and for the app in the whole tenant. */
export class RateLimits {
  readonly #times = new Map<string, number[]>();

  constructor(public enabled: boolean) {}

  /** Counts a request and returns 0, or returns the seconds until there is room for it. */
  admit(kind: 'send' | 'roster', conversation: string): number {
    if (!this.enabled) return 0;
    const now = Date.now();
    const counters = [
      { times: this.#timesOf(`${kind} ${conversation}`), windows: kind === 'send' ? SENDS : ROSTER_READS },
      { times: this.#timesOf('tenant'), windows: TENANT },
    ];
    const waits = counters.flatMap(({ times, windows }) =>
      windows.map(([ms, most]) => (times.at(-most) ?? 0) + ms - now),
    );
    const wait = Math.max(...waits);
    if (wait > 0) return Math.ceil(wait / 1000);
    for (const { times } of counters) if (times.push(now) > REMEMBERED) times.shift();
    return 0;
  }

  #timesOf(key: string): number[] {
    const times = this.#times.get(key) ?? [];
    this.#times.set(key, times);
    return times;
  }
}
