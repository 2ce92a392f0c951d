import type { Pen } from '../pen.ts';
import type { Reply } from '../platform.ts';
import type { Button } from '../view.ts';
import { buttons, present, text } from './words.ts';

type Route = [verb: string, ...params: (string | number)[]];

/** A list's page as one param, which the views that it opens hand on. No name, ref or cursor holds a tilde. */
export const bookmarkOf = (route: Route): string => route.join('~');

export const backToList = (pen: Pen, bookmark: string | undefined): Button | undefined =>
  bookmark ? pen.button('Back to the list', bookmark.split('~') as Route) : undefined;

/** Says what was done in place of a list that has lost a row, whose next row would now be under the finger. */
export const doneInList = (pen: Pen, title: string, done: string, bookmark: string): Reply => ({
  kind: 'dialog',
  view: { title, blocks: present(text({ bold: done }), buttons(backToList(pen, bookmark))) },
});
