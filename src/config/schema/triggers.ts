/** The top-level keys that start tasks. */
export const triggerKeys = {};
