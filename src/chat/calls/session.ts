import type { Written } from '../../audience/written.ts';
import type { CallSheet } from '../../operations/sheets/call.ts';
import type { Permission } from '../../policy/coding/permissions.ts';
import { describeSession } from '../../rules/tasks/session.ts';
import type { Session } from '../../rules/tasks/task.ts';
import { aside, present, text } from '../layout/words.ts';
import type { Block, Button } from '../view.ts';
import { excerpt, type ViewContext } from '../view-context.ts';

const LABEL = 'Allow for this session';
/** Room for any host or folder that is offered, with every character escaped. */
const WHOLE = 2_500;

export function lineOfSession(
  context: ViewContext,
  task: string,
  session: Written<Session> | undefined,
): Block {
  const seen = context.read(session);
  return aside(`In session ${task}${seen ? `: ${excerpt(describeSession(seen), 200)}` : ''}`);
}

/** What may be done. Without `seen`, it names no host or folder. */
export function permissionInWords(kind: Permission['kind'], seen: Permission | undefined): string {
  const name = (written: string) => excerpt(JSON.stringify(written), WHOLE);
  const folder = seen && 'folder' in seen ? name(seen.folder) : 'one folder outside its own';
  return {
    work: 'edit the files in its folder and run programs on them',
    install: 'install packages',
    fetch: `fetch from ${seen && 'host' in seen ? name(seen.host) : 'one host'}`,
    read: `read the files in ${folder}`,
    write: `read and write the files in ${folder}`,
  }[kind];
}

/** The button and the words that spell its grant out. Neither is drawn without the other, or without Approve. */
export function sessionOffer(
  context: ViewContext,
  { ref, state, offer }: CallSheet,
  list = '',
): { blocks: Block[]; button: Button } | undefined {
  const permissions = state === 'pending' && !context.masks(offer) && context.read(offer);
  if (!permissions) return undefined;
  const allowed = permissions.map((one) => permissionInWords(one.kind, one)).join(', and to ');
  const runsCode = permissions.some(({ kind }) => kind === 'work' || kind === 'install');
  const limits = present(
    runsCode &&
      'A program run in the folder can do anything that its user can, and Signoff sees only the command.',
    'A command that itself sends, publishes, destroys work or touches a secret still asks.',
  );
  return {
    blocks: [
      text({ bold: LABEL }, ` approves this call. Until it ends, the session is then free to ${allowed}.`),
      aside(limits.join(' ')),
    ],
    button: context.button(LABEL, ['allow-session', ref, list]),
  };
}
