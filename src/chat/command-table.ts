import { nearest } from '../config/suggest.ts';

/** Every command, once. Help, both manifests, Slack's listeners and the CLI are made from this table. */
// biome-ignore format: one command a line
export const COMMANDS = [
  { name: 'pause', slash: true, cli: true, usage: 'TASK|AGENT|all', summary: 'Hold new calls until resumed' },
  { name: 'resume', slash: true, cli: true, usage: 'TASK|AGENT|all', summary: 'Lift a pause' },
  { name: 'cancel', slash: true, cli: true, usage: 'TASK|AGENT', summary: 'End work and close its approvals' },
  { name: 'schedule-disable', slash: true, cli: true, usage: 'NAME', summary: 'Stop future runs of a schedule or trigger' },
  { name: 'credential-revoke', slash: true, cli: true, usage: 'NAME|AGENT', summary: 'Refuse a credential or an agent’s key' },
  { name: 'agent-status', slash: true, cli: true, usage: '[NAME]', summary: 'Show this conversation’s work' },
  { name: 'approvals', slash: true, cli: false, usage: '', summary: 'Show what waits for you' },
  { name: 'start', slash: false, cli: false, usage: 'AGENT TEXT', summary: 'Give an agent a task' },
  { name: 'tell', slash: false, cli: false, usage: 'TASK TEXT', summary: 'Tell a running task something' },
  { name: 'memory', slash: false, cli: false, usage: '', summary: 'See, correct or forget what agents remember of you' },
  { name: 'disconnect', slash: false, cli: true, usage: 'NAME', summary: 'Pause the tasks bound to an environment' },
  { name: 'reconnect', slash: false, cli: true, usage: 'NAME', summary: 'Let an environment’s tasks go on' },
  { name: 'schedule-enable', slash: false, cli: true, usage: 'NAME', summary: 'Let a schedule or trigger run again' },
  { name: 'restore', slash: false, cli: true, usage: 'NAME|AGENT', summary: 'Accept a revoked credential or key again' },
  { name: 'login', slash: false, cli: false, usage: 'CODE', summary: 'Connect a computer or an app as yourself' },
  { name: 'keys', slash: false, cli: false, usage: '[AGENT]', summary: 'List and revoke personal keys' },
  { name: 'report', slash: false, cli: false, usage: '', summary: 'For admins: count the cards, and propose a rule' },
  { name: 'whoami', slash: false, cli: false, usage: '', summary: 'Show who Signoff takes you for' },
  { name: 'help', slash: false, cli: false, usage: '', summary: 'List the commands' },
] as const;

export type CommandName = (typeof COMMANDS)[number]['name'];

/** What people type for a command whose name they do not know. None of these acts. */
const OTHER_WORDS: Partial<Record<CommandName, string[]>> = {
  pause: ['stop', 'halt', 'hold', 'suspend', 'freeze', 'block'],
  resume: ['unpause', 'continue', 'restart', 'unblock', 'unfreeze'],
  cancel: ['kill', 'abort', 'terminate', 'end'],
  'schedule-disable': ['disable'],
  'schedule-enable': ['enable'],
  'credential-revoke': ['revoke'],
  'agent-status': ['list', 'tasks', 'agents', 'schedules', 'timeline'],
  approvals: ['approve', 'deny', 'inbox', 'pending'],
};

/** The command that a word which is none most likely stands for. */
export function commandMeantBy(word: string): CommandName | undefined {
  const names = COMMANDS.map(({ name }) => name);
  return (
    names.find((name) => OTHER_WORDS[name]?.includes(word)) ??
    (nearest(word, names) as CommandName | undefined)
  );
}

/** `/signoff` takes any command as its first word. */
export const UMBRELLA = {
  name: 'signoff',
  usage: 'COMMAND',
  summary: 'Approve and stop what agents do',
} as const;
