import type { Label } from '../../audience/label.ts';
import { Written } from '../../audience/written.ts';
import type { Memory } from '../../rules/memory/memory.ts';
import type { Message } from '../../rules/memory/message.ts';
import { labelsFor } from '../../rules/memory/review.ts';
import { findMemory } from '../../store/memories.ts';
import { countOwned, type OwnedFilter, ownedMemories } from '../../store/memory-search.ts';
import { findMessage } from '../../store/messages.ts';
import type { Core } from '../core/core.ts';
import { ownMemory } from '../memory/review.ts';

/** A memory as chat gets it. Whatever its scope, chat shows it to its owner alone. */
export interface MemorySheet extends Omit<Memory, 'text' | 'source'> {
  text: Written;
  source: Written | undefined;
  /** The labels that its owner may give it. */
  choices: Label[];
}

export interface MessageSheet extends Omit<Message, 'text'> {
  text: Written;
}

function sheetOfMemory({ rulebook }: Core, memory: Memory): MemorySheet {
  const own = (text: string) => new Written(text, { level: 'private', person: memory.owner }, []);
  return {
    ...memory,
    text: own(memory.text),
    source: memory.source === null ? undefined : own(memory.source),
    choices: labelsFor(rulebook, memory),
  };
}

/** One of the person's memories, with the version that it corrected. */
export async function memorySheet(
  core: Core,
  person: string,
  ref: string,
): Promise<MemorySheet & { earlier: Written | undefined }> {
  const { db } = core.store;
  const memory = await ownMemory(db, person, ref, core.store.now());
  const old =
    memory.supersedes === null ? undefined : await findMemory(db, memory.supersedes, core.store.now());
  return { ...sheetOfMemory(core, memory), earlier: old && sheetOfMemory(core, old).text };
}

export const countMemories = ({ store }: Core, filter: OwnedFilter): Promise<number> =>
  countOwned(store.db, filter, store.now());

/** Newest first. */
export async function memorySheets(
  core: Core,
  filter: OwnedFilter,
  skip: number,
  limit: number,
): Promise<MemorySheet[]> {
  const memories = await ownedMemories(core.store.db, filter, core.store.now(), skip, limit);
  return memories.map((memory) => sheetOfMemory(core, memory));
}

export async function messageSheet(core: Core, ref: string): Promise<MessageSheet | undefined> {
  const message = await findMessage(core.store.db, ref);
  return message && { ...message, text: new Written(message.text, message.label, [message.owner]) };
}
