/** Most clients give up after a minute. */
export const DEFAULT_WAIT_SECONDS = 45;
export const LONGEST_WAIT_SECONDS = 86_400;

/** The SDK's stdio clients take a message of up to 10 MiB. */
export const LARGEST_RESULT_BYTES = 8 * 1024 * 1024;
/** A longer line ends the connection. It is past the limit on results, so that those get a proper answer. */
export const LONGEST_LINE = 32 * 1024 * 1024;
