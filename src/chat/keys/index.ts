import type { Feature } from '../feature.ts';
import { keysCommand, keysPage, revoke } from './list.ts';
import { connect, dismiss, login, showLogin } from './login.ts';

export const keys: Feature = {
  commands: { login, keys: keysCommand },
  actions: { connect, 'dismiss-login': dismiss, 'revoke-key': revoke },
  harmless: { 'show-login': showLogin, keys: keysPage },
};
