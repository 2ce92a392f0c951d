import type { Feature } from '../feature.ts';
import { grant, grantForm, grantPreview } from './give.ts';
import { list, revoke } from './list.ts';
import { allowForSession } from './session.ts';

export const grants: Feature = {
  actions: { grant, 'allow-session': allowForSession, 'revoke-grant': revoke },
  harmless: { 'grant-form': grantForm, 'grant-preview': grantPreview, grants: list },
};
