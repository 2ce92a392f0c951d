import { nearest } from '../../config/suggest.ts';
import type { Revocable } from '../../operations/credentials/standing.ts';
import type { Visit } from '../feature.ts';
import { aside, buttons, present, text } from '../layout/words.ts';
import { plainName } from '../parse.ts';
import type { Reply } from '../platform.ts';

const MOST_OF_A_KIND = 10;
const LABELS = { revoke: 'Revoke', restore: 'Restore' };
const HEADINGS = { credential: 'Credentials', agent: 'Agents’ keys' };

/** With no target or a near miss: buttons, never a guess. It never repeats what was typed, which may be a secret. */
export async function picker(
  visit: Visit,
  verb: keyof typeof LABELS,
  words: string,
  choices: Revocable[],
): Promise<Reply> {
  const pen = await visit.here();
  const meant =
    words &&
    nearest(
      plainName(words),
      choices.map(({ name }) => name),
    );
  const rows = (['credential', 'agent'] as const).flatMap((kind) => {
    const names = choices.flatMap((choice) => (choice.kind === kind ? choice.name : []));
    const shown = names
      .toSorted((one, other) => Number(other === meant) - Number(one === meant))
      .slice(0, MOST_OF_A_KIND);
    const style = verb === 'revoke' ? 'danger' : undefined;
    return present(
      shown.length > 0 &&
        aside(
          `${HEADINGS[kind]}: ${shown.join(', ')}${names.length > shown.length ? ', and more by name' : ''}`,
        ),
      buttons(...shown.map((name) => pen.button(`${LABELS[verb]} ${name}`, [verb, kind, name], { style }))),
    );
  });
  const blocks = present(
    words !== '' && text({ bold: 'No credential or agent has that name. Nothing was changed.' }),
    ...(rows.length > 0 ? rows : [text(`There is nothing that you can ${verb}.`)]),
  );
  return { kind: 'message', refused: true, view: { title: `${LABELS[verb]} what?`, blocks } };
}
