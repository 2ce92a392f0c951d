import { activationsToldIn } from '../../operations/setup/activate.ts';
import type { Activation } from '../../rules/activation.ts';
import type { Chat } from '../feature.ts';
import { aside, counted, listed, present, text } from '../layout/words.ts';
import type { Block, View } from '../view.ts';

const MOST_SHOWN = 5;
const MOST_NAMED = 3;

/** The changes that came close together, newest first. */
export async function configNotice({ core }: Chat, notice: string): Promise<View> {
  const changes = await activationsToldIn(core, Number(notice));
  const wentBack = changes.some(({ repeats }) => repeats !== null);
  const times = changes.length > 1 ? ` ${changes.length} times` : '';
  return {
    title: `Signoff’s config changed${times}${wentBack ? ' and went back to an earlier version' : ''}`,
    blocks: present(
      ...changes.slice(0, MOST_SHOWN).map(lineOf),
      changes.length > MOST_SHOWN && aside(`And ${counted(changes.length - MOST_SHOWN, 'earlier change')}.`),
      wentBack && aside('If that was not meant, put the later file back and reload Signoff.'),
    ),
  };
}

function lineOf({ version, at, by, repeats, changed }: Activation): Block {
  const parts = changed.map(({ section, names }) => {
    if (names.length === 0) return section;
    return `${section} (${names.length > MOST_NAMED ? `${names.length} of them` : names.join(', ')})`;
  });
  return text(
    { bold: `Version ${version}` },
    `, by a ${by} at `,
    { time: at },
    `, ${repeats === null ? '' : `brought version ${repeats} back and `}changed ${listed(parts) || 'the order of sections'}.`,
  );
}

/** `ref` has the version of the file, and the version that stayed active. */
export function staleFileNotice(_chat: Chat, ref: string): View {
  const [file, active] = ref.split('/');
  return {
    title: 'A replica of Signoff started with an old config file',
    blocks: [
      text(
        `Its file is version ${file}, which was replaced. Nothing changed: every replica went on with version ${active}.`,
      ),
      text('Give that replica the current file. To roll back instead, send it SIGHUP.'),
    ],
  };
}
