import { expect, test } from 'vitest';
import { strategyOf } from '../../src/operations/commit/strategy.ts';

const row = { agent: 'biller', version: 2 };
const guarded = { exclusive: false, raises: [] };
const exclusive = (raises) => ({ exclusive: true, raises });

test.each([
  [{}, guarded],
  [{ calls: [row], events: [row], jobs: [row], counted: [], spent: undefined }, guarded],
  [{ renewed: [row] }, guarded],
  [{ renewed: [row], messages: [row] }, guarded],
  [{ messages: [row] }, exclusive([])],
  [{ calls: [row, row] }, exclusive([])],
  [{ calls: [row], spent: [row] }, guarded],
  [{ calls: [row], refunded: ['ref'] }, exclusive([])],
  [{ calls: [row], counted: ['pending'] }, exclusive([])],
  [{ tasks: [{ ...row, version: 1 }] }, exclusive([])],
  [{ memories: [row], messages: [row], triggers: [row] }, exclusive([])],
  ...['tasks', 'placed', 'lifted', 'denials', 'grants', 'revokedGrants'].map((kind) => [
    { [kind]: [row] },
    exclusive(['biller']),
  ]),
  [{ tainted: ['biller'] }, exclusive(['biller'])],
  [{ placed: [{ agent: '*' }] }, exclusive('all')],
  [{ rulebooks: [{}] }, exclusive('all')],
])('%j is written as %j', (changes, strategy) => expect(strategyOf(changes)).toEqual(strategy));
