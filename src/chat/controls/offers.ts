import { type Control, type Controllable, controlsOn, type Verb } from '../../rules/controls.ts';
import { describeHold, type Hold } from '../../rules/holds.ts';
import type { CommandName } from '../command-table.ts';
import { aside, capitalised, counted, present, sentence } from '../layout/words.ts';
import type { Button } from '../view.ts';
import type { ViewContext } from '../view-context.ts';

const MOST_REASONS = 5;

export const COMMAND_OF: Record<Verb, CommandName> = {
  pause: 'pause',
  resume: 'resume',
  cancel: 'cancel',
  disconnect: 'disconnect',
  reconnect: 'reconnect',
  disable: 'schedule-disable',
  enable: 'schedule-enable',
  revoke: 'credential-revoke',
  restore: 'restore',
};

/** By default it names its target, unless that is an environment, whose name was written. */
export function controlButton(context: ViewContext, { verb, kind, name }: Control, label?: string): Button {
  return context.button(
    label ?? (kind === 'environment' ? capitalised(verb) : `${capitalised(verb)} ${name}`),
    kind === 'trigger' ? [COMMAND_OF[verb], name] : [verb, kind, name],
    { style: verb === 'cancel' || verb === 'revoke' ? 'danger' : undefined },
  );
}

/**
 * A button for each of these verbs that `controlsOn` allows, and for each control that would lift a wider hold.
 * A verb has its label, or `true` for the usual one. With no person, they are for whoever reads them.
 */
export function offers(
  context: ViewContext,
  person: string | undefined,
  thing: Controllable,
  wanted: Partial<Record<Verb, string | true>>,
): Button[] {
  return controlsOn(context.rulebook, person, thing).flatMap((control) => {
    const label = control.kind === thing.kind ? wanted[control.verb] : true;
    return label ? controlButton(context, control, label === true ? undefined : label) : [];
  });
}

/** For a person who is shown a hold and no way to lift it. */
export const WHO_LIFTS = aside(
  'A pause is lifted by the person who placed it, the work’s owner or an admin, and a revocation by an admin.',
);

export const whyHeld = (holds: Hold[]): string => reasonsOf(holds.map(describeHold));

/** A sentence for each of the first few of `count` reasons, and a count of the rest. */
export function reasonsOf(reasons: string[], count = reasons.length): string {
  const first = reasons.slice(0, MOST_REASONS);
  const rest = count > first.length && `And ${counted(count - first.length, 'other')}`;
  return present(...first, rest)
    .map(sentence)
    .join(' ');
}
