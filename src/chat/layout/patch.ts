const START = /^(?:diff -|Index: |--- .*\n\+\+\+ |@@|\*\*\* Begin Patch)/;
const FILE = /^(?:\*\*\* (?:Add|Update|Delete) File: |--- a\/|\+\+\+ (?!\/dev\/null)(?:b\/)?)([^\t\r\n]+)/gm;

/** Whether a text is a unified or Codex patch. A command is one only for a tool that is named for patches, as in Codex. */
export const isPatch = (text: string, isCommand: boolean, toolName: string): boolean =>
  (!isCommand || /(^|[._-])patch$/i.test(toolName)) && START.test(text) && text.includes('\n');

export const filesOfPatch = (patch: string): string[] => [
  ...new Set(Array.from(patch.matchAll(FILE), ([, file = '']) => file)),
];
