import { decoded } from './bytes.ts';
import { conventionsOf } from './conventions.ts';
import { asLines, ENDS_LINE, readsAsJson, type Setting, type Shown } from './shown.ts';
import { present } from './words.ts';

/** Text for a block of code, with its own quotes and no others. */
export function shownText(value: string, isCommand: boolean): Shown {
  const { text, remarks } = plainly(value, isCommand);
  return { text: asLines(text, isCommand), remarks: present(readsAsJson(text) && 'as text', ...remarks) };
}

/** What a text in base64 holds, if it is one. */
export function shownBytes(value: string, { masked }: Setting): Shown | undefined {
  const { text, remarks } = plainly(value, true);
  const content = decoded(text);
  if (!content) return undefined;
  if ('summary' in content)
    return { form: 'bytes', text: content.summary, remarks: [`bytes in ${content.encoding}`, ...remarks] };
  if (content.text.trim() === '') return undefined;
  // Nothing says what the text is for, so it is drawn as carefully as a command.
  const inner = shownText(masked(content.text), true);
  return {
    form: 'bytes',
    text: inner.text,
    remarks: [...inner.remarks, `decoded from ${content.encoding}`, ...remarks],
  };
}

function plainly(value: string, isCommand: boolean): Shown {
  const { without, remarks } = conventionsOf([value], isCommand);
  const endsLine = value.endsWith('\n');
  return {
    text: without(value).slice(0, endsLine ? -1 : undefined),
    remarks: present(endsLine && ENDS_LINE, ...remarks),
  };
}
