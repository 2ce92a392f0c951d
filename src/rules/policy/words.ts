/** "1 card", "1,200 cards". */
export const amountOf = (count: number, thing: string): string =>
  `${count.toLocaleString('en')} ${thing}${count === 1 ? '' : 's'}`;

/** Never 0% of something, nor 100% of less than all. */
export function shareOf(part: number, whole: number): string {
  if (part === 0) return '0%';
  const percent = Math.round((100 * part) / whole);
  if (percent === 0) return 'under 1%';
  return `${part < whole ? Math.min(percent, 99) : percent}%`;
}
