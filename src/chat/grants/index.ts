import type { Feature } from '../feature.ts';
import { grant, grantForm, grantPreview } from './give.ts';
import { list, revoke } from './list.ts';

export const grants: Feature = {
  actions: {
    'grant-form': grantForm,
    'grant-preview': grantPreview,
    grant,
    grants: list,
    'revoke-grant': revoke,
  },
};
