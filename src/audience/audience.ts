import type { Label } from './label.ts';

/** Who will read a view, as the platform reported it just now. */
export type Audience =
  | {
      kind: 'shared';
      /** The conversation's name in the config, if it has one. */
      channel: string | undefined;
      /** `trusted` has guests whom the config accepts. A failed lookup is `outsiders`. */
      readers: 'members' | 'trusted' | 'outsiders';
    }
  | {
      kind: 'person';
      person: string;
      /** Known to be a full member of the organisation. */
      member: boolean;
      /** Those of the channels in question whose content this person may read. */
      channels: readonly string[];
      /** It is shown in a dialog, which no history, search or notification keeps. */
      dialog?: boolean;
    };

export const isDialog = (audience: Audience): boolean =>
  audience.kind === 'person' && audience.dialog === true;

export const ANYONE: Audience = { kind: 'shared', channel: undefined, readers: 'outsiders' };

/** `insiders` are an item's owners and approvers, who see privately all of it that is not private. */
export function maySee(audience: Audience, label: Label, insiders: readonly string[]): boolean {
  if (label.level === 'public') return true;
  if (audience.kind === 'shared') {
    if (label.level === 'workspace') return audience.readers === 'members';
    return (
      label.level === 'channel' && label.channel === audience.channel && audience.readers !== 'outsiders'
    );
  }
  if (label.level === 'private') return label.person === audience.person;
  if (insiders.includes(audience.person)) return true;
  if (label.level === 'workspace') return audience.member;
  return label.level === 'channel' && audience.channels.includes(label.channel);
}

/** Where a call or a task lives, which decides who may learn that it exists. */
export interface Home {
  label: Label;
  channel: string | null;
  /** Everyone who may stop it. */
  keepers: readonly string[];
}

/** Whether an item may be listed, counted or suggested. What it says is a matter for its labels. */
export function mayKnowOf(audience: Audience, { label, channel, keepers }: Home): boolean {
  if (label.level === 'private') return maySee(audience, label, []);
  if (audience.kind === 'shared') return channel !== null && channel === audience.channel;
  return keepers.includes(audience.person) || (channel !== null && audience.channels.includes(channel));
}
