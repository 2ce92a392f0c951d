import type { WebClient } from '@slack/web-api';
import type { Surface } from '../chat/platform.ts';
import type { View } from '../chat/view.ts';
import { rethrow } from './errors.ts';
import { renderHome, renderMessage, renderModal } from './render.ts';

/** Has Slack's own validator judge a view, which nobody sees. */
export async function validate(web: WebClient, view: View, surface: Surface): Promise<void> {
  const payload =
    surface === 'message'
      ? { blocks: renderMessage(view).blocks }
      : { view: surface === 'home' ? renderHome(view) : renderModal(view, 'conversation') };
  await web.blocks.validate(payload).catch(rethrow);
}
