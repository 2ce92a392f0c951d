import type { Reply } from '../platform.ts';
import type { Button } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { buttons, present, text } from './words.ts';

type Route = [verb: string, ...params: (string | number)[]];

/** A list's page as one param, which the views that it opens hand on. No name, ref or cursor holds a tilde. */
export const bookmarkOf = (route: Route): string => route.join('~');

export const backToList = (context: ViewContext, bookmark: string | undefined): Button | undefined =>
  bookmark ? context.button('Back to the list', bookmark.split('~') as Route) : undefined;

/** Says what was done in place of a list that has lost a row, whose next row would now be under the finger. */
export const doneInList = (context: ViewContext, title: string, done: string, bookmark: string): Reply => ({
  kind: 'dialog',
  view: { title, blocks: present(text({ bold: done }), buttons(backToList(context, bookmark))) },
});
