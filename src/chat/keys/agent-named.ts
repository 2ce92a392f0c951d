import { personalAgent } from '../../config/agent-names.ts';
import { mayStop } from '../../rules/rights.ts';
import type { Visit } from '../feature.ts';
import { nameAmong, plainName } from '../parse.ts';
import type { Mentioned } from '../platform.ts';

const WITH_PERSON = /^(\S+?)(?: for @?| @?|@)(.+)$/i;

/**
 * The agent that some words name. `coder ana`, `coder for ana` and `coder@ana` are that person's own, and so is a
 * bare `coder` for a user who may not stop everyone's.
 */
export function agentNamed(visit: Visit, words: string): string | undefined {
  const { rulebook } = visit.core;
  const ownOf = (entry: string, person: string) =>
    rulebook.lastKnown.isUser(entry, person) ? personalAgent(entry, person) : undefined;
  const whole = nameAmong(words, rulebook.agentNames());
  if (whole) {
    return mayStop(rulebook, visit.person, { agents: [whole] })
      ? whole
      : (ownOf(whole, visit.person) ?? whole);
  }
  const [, first = '', second = ''] = WITH_PERSON.exec(plainName(words).replace(/\s+/g, ' ')) ?? [];
  const entry = nameAmong(first, rulebook.agentNames());
  // An agent may have a chat account of its own name.
  const mention = visit.mentioned?.find((one) => plainName(one.words) !== first);
  const person = mention ? personMentioned(visit, mention, second) : personNamed(visit, second);
  return entry && person && ownOf(entry, person);
}

/** Never by the name that a mention shows, which may be someone else's in the config. */
function personMentioned(
  { core, sender }: Visit,
  { words, user }: Mentioned,
  typed: string,
): string | undefined {
  const isAllThatWasTyped = plainName(typed) === plainName(words);
  return sender && user && isAllThatWasTyped
    ? core.rulebook.directory.personAt(sender.platform, user)
    : undefined;
}

/** By their name in the config, by their id on the platform, or as `me`. */
function personNamed({ core, person, sender }: Visit, typed: string): string {
  const { config, directory } = core.rulebook;
  const named = nameAmong(typed, Object.keys(config.people));
  if (named) return named;
  if (typed.toLowerCase() === 'me') return person;
  return sender && !typed.includes(':')
    ? directory.personAt(sender.platform, typed)
    : directory.personWith(typed);
}
