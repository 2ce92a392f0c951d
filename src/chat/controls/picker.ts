import type { Verb } from '../../rules/controls.ts';
import type { Visit } from '../feature.ts';
import { buttons, capitalised, present, text } from '../layout/words.ts';
import { plainName } from '../parse.ts';
import type { Reply } from '../platform.ts';
import type { Block } from '../view.ts';
import { choicesFor } from './choices.ts';
import { whatWasMeant } from './meant.ts';

const PRIVATE_LISTS: Partial<Record<Verb, string | false>> = {
  disable: 'triggers-privately',
  enable: 'triggers-privately',
  revoke: false,
  restore: false,
};

/**
 * With no name, a near miss, two matches or the name of another kind of thing: buttons, never a guess. It never
 * repeats what was typed, which may be a secret. `lead` says why it is shown, where the caller knows.
 */
export async function picker(visit: Visit, verb: Verb, words: string, lead?: Block[]): Promise<Reply> {
  const context = await visit.here();
  const said = lead ?? (await whatWasMeant(visit, verb, words));
  const mine = PRIVATE_LISTS[verb] ?? 'status-privately';
  const blocks = present(
    words !== '' && said.length === 0 && text({ bold: 'Nothing here has that name. Nothing was changed.' }),
    ...said,
    ...(await choicesFor({ visit, context, verb, name: plainName(words) })),
    mine && !context.reader && buttons(context.button('See mine privately', [mine], { opensDialog: true })),
  );
  return { kind: 'message', refused: true, view: { title: `${capitalised(verb)} what?`, blocks } };
}
