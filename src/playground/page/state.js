/** @import { Cue, Platform } from '../screen.ts' */
import { setup } from './server.js';

/**
 * @typedef {object} Position
 * @property {string | undefined} scene
 * @property {Platform} platform The app that shows where only one fits.
 * @property {string} tab That app, or `agent`.
 * @property {Record<string, number>} seen How many messages each person had seen in each place.
 */

const { as, place, hint } = setup.opening;

/**
 * Where the visitor is. It outlasts a reload, and not the playground, whose next run may have other people.
 * @type {Cue & Position}
 */
export const state = {
  ...{ as, place, hint, scene: setup.scenes[0]?.id, platform: 'slack', tab: 'slack', seen: {} },
  ...JSON.parse(sessionStorage.getItem(setup.run) ?? '{}'),
};

addEventListener('pagehide', () => sessionStorage.setItem(setup.run, JSON.stringify(state)));
