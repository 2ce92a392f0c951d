import pTimeout from 'p-timeout';

/** The result of `work`, or undefined once `ms` have passed or `signal` has fired. The work goes on either way. */
export const within = <T>(ms: number, work: Promise<T>, signal?: AbortSignal): Promise<T | undefined> =>
  pTimeout(work, { milliseconds: Math.max(1, ms), message: false, signal }).catch((error) => {
    if (signal?.aborted && error === signal.reason) return undefined;
    throw error;
  });
