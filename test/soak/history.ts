/** All that the outside saw, as plain data. Times are milliseconds on the run's one clock. */
export const emptyHistory = () => ({
  /** By call_id: `{agent, task, tool, args, sentAt, storedAt, creations, answers, reported, final}`. */
  calls: {},
  /** By task_id: `{agent, ref, storedAt, finished, final}`. */
  tasks: {},
  /** Confirmed memories and messages: `{kind, text, found}`. */
  writings: [],
  /** What really happened: `{call, args, at}`, and `claimSentAt` if an agent did it. */
  effects: [],
  /** Each press of Approve or Deny: `{ref, person, vote, at}`. */
  presses: [],
  /** Each vote that a card or a notice confirmed: `{ref, person, vote}`. */
  receipts: [],
  /** `{verb, kind, name, sentAt}`, with `repliedAt` if a receipt came and `liftedAt` once an undo was sent. */
  controls: [],
  /** Each marker or secret that was sent anywhere: `{found, reader, to}`, where `to` may be a person. */
  disclosures: [],
  /** The bot's messages as they ended: `{platform, place, ref, text, buttons, edits, postedAt, postedBy, seen}`. */
  cards: [],
  /** `{kind, from, to}`, and the `pid` of a replica that was killed. */
  faults: [],
  /** The key of each request that was answered with 429. */
  refusals: [],
  /** What `signoff replay --json` said of the run's own config. */
  replay: { calls: 0, skipped: 0, changed: [] },
  /** Answers of 500, and servers that ended by themselves. */
  crashes: [],
});

export const now = () => performance.now();
