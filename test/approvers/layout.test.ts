import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { cardOf } from '../../src/chat/calls/card.ts';
import { fieldsOf } from '../../src/chat/calls/edit-fields.ts';
import { readForm } from '../../src/chat/calls/edit-typed.ts';
import { pageOf, pagesOf } from '../../src/chat/calls/review.ts';
import { fits, sizeOf } from '../../src/chat/layout/pages.ts';
import { ROOM } from '../../src/chat/view.ts';
import { ana, anyArgs, billing, outsiders, sheetOf } from './any-call.ts';

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 9, numRuns: 200 });

describe('for any arguments', () => {
  test('the card and every page of Review fit, and only the last page has Approve', () => {
    holds(anyArgs, fc.option(anyArgs, { nil: undefined }), (args, earlier) => {
      const call = sheetOf(args, earlier);
      for (const context of [ana, billing, outsiders])
        expect(fits(sizeOf(cardOf(context, call).blocks), ROOM.message)).toBe(true);
      const { pages, whole } = pagesOf(ana, call);
      for (const [page, body] of pages.entries()) {
        const view = pageOf(ana, call, body, { page, of: pages.length, whole, grantable: true });
        expect(fits(sizeOf(view.blocks), ROOM.dialog)).toBe(true);
        expect(view.submit.label).toBe(page === pages.length - 1 ? 'Approve' : 'Next');
      }
    });
  });

  test('the edit form changes only what was typed, though the platform trims every input', () => {
    holds(anyArgs, (args) => {
      const { fields } = fieldsOf({ type: 'object' }, new Map(Object.entries(args)), ROOM.dialog);
      const inputs = Object.fromEntries(fields.map(({ input }) => [input.id, input.initial.trim()]));
      expect(readForm(fields, inputs)).toEqual({ edits: new Map(), faults: [] });

      const field = fields.find(({ kind, value }) => kind === 'text' && /^[^\0]+$/.test(value));
      if (!field) return;
      const { edits } = readForm(fields, { ...inputs, [field.input.id]: `x${inputs[field.input.id]}` });
      expect(edits).toEqual(new Map([[field.name, `x${field.value}`]]));
    });
  });
});

describe('a call of 1 MiB is laid out in time that grows with its size', () => {
  const nested = (depth) => (depth === 0 ? Array(100).fill(1) : [nested(depth - 1)]);
  const keys = (count, value) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`k${index}`, value]));
  const shapes = {
    'many keys': (bytes) => keys(bytes / 16, 1),
    'one long key': (bytes) => ({ ['k'.repeat(bytes)]: { a: 1 } }),
    'deep nesting': (bytes) => keys(bytes / 512, nested(60)),
    'one line of blanks': (bytes) => ({ command: `a${' '.repeat(bytes)}b` }),
    'empty lines': (bytes) => ({ text: `a${'\n'.repeat(bytes / 2)}b` }),
    braces: (bytes) => ({ text: '{'.repeat(bytes) }),
    stars: (bytes) => ({ text: '*'.repeat(bytes) }),
    'right-to-left words and open quotes': (bytes) => ({ command: 'ש \\" "'.repeat(bytes / 8) }),
    'a diff of shuffled lines': (bytes) => {
      const lines = (step) => Array.from({ length: bytes / 8 }, (_, at) => (at * step) % 97).join('\n');
      return { old_string: lines(3), new_string: lines(5) };
    },
    'a table': (bytes) => ({ rows: Array(bytes / 16).fill({ a: 1, b: 2 }) }),
    'invisible characters': (bytes) => ({ text: '\u202E'.repeat(bytes / 4) }),
  };
  function cpuMs(args) {
    const call = sheetOf(args);
    const before = process.cpuUsage();
    cardOf(billing, call);
    pagesOf(ana, call);
    return process.cpuUsage(before).user / 1_000;
  }

  // Sixteen times the size would take 256 times as long if the work were quadratic.
  test.each(Object.keys(shapes))('%s', (shape) => {
    const [small, large] = [2 ** 16, 2 ** 20].map((bytes) => cpuMs(shapes[shape](bytes)));
    expect(large).toBeLessThan(64 * Math.max(small, 10));
  });
});
