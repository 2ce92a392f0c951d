/**
 * Each person who connects to an agent has an agent of their own, such as `coder@ana`. It takes its settings and
 * rules from the config's `coder`. All state is kept by an agent's full name, so none of it crosses between people.
 */
const AT = '@';

/** In `approvers` and `escalate_to`, this stands for the person for whom the call is made. */
export const REQUESTER = 'requester';

export const personalAgent = (agent: string, person: string): string => `${agent}${AT}${person}`;

/** The agent's entry in the config. */
export function entryName(agent: string): string {
  const at = agent.indexOf(AT);
  return at < 0 ? agent : agent.slice(0, at);
}

/** Whose own agent it is, if anyone's. */
export function userOf(agent: string): string | undefined {
  const at = agent.indexOf(AT);
  return at < 0 ? undefined : agent.slice(at + 1);
}

/** Whether `name` is this agent, or the entry from which it takes its settings. */
export const isUnder = (agent: string, name: string): boolean => agent === name || entryName(agent) === name;
