import type { Input } from '../view.ts';

export const noteInput = (agent: string, typed: string | undefined): Input => ({
  type: 'input',
  id: 'note',
  label: `Note for ${agent}`,
  multiline: true,
  initial: typed?.slice(0, 3_000).toWellFormed(),
});
