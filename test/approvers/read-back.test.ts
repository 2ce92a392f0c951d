import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fromVisible } from '../../src/audience/visible.ts';
import { bodyOf } from '../../src/chat/calls/body.ts';
import { cardOf } from '../../src/chat/calls/card.ts';
import { fieldsOf } from '../../src/chat/calls/edit-fields.ts';
import { pageOf, pagesOf } from '../../src/chat/calls/review.ts';
import { paginate } from '../../src/chat/layout/pages.ts';
import { ROOM } from '../../src/chat/view.ts';
import { Workspace } from '../../src/playground/slack/workspace.ts';
import { cardSchema, isTooBig } from '../../src/playground/teams/card-schema.ts';
import { readCard } from '../../src/playground/teams/reading.ts';
import { renderMessage, renderModal } from '../../src/slack/render.ts';
import { cardMessage, dialogAnswer } from '../../src/teams/render.ts';
import { ana, anyArgs, billing, sheetOf } from './any-call.ts';
import { digestOf, readBack } from './read-back.ts';

/** Each renders a view, holds it to the platform's limits, and gives what its simulator reads. */
const SIMULATED = {
  slack(view, inDialog) {
    const workspace = new Workspace(undefined);
    workspace.addChannel({ id: 'C1' });
    return inDialog
      ? workspace.show('UANA', 'modal', renderModal(view, 'conversation'))
      : workspace.write('C1', renderMessage(view), {});
  },
  teams(view, inDialog) {
    const sent = inDialog ? dialogAnswer(view) : cardMessage(view);
    expect(isTooBig(JSON.stringify(sent))).toBe(false);
    return readCard(cardSchema.parse((inDialog ? sent.task.value.card : sent.attachments[0]).content));
  },
};

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 15, numRuns: 200 });
const textsIn = (value) =>
  typeof value === 'object' ? Object.values(value ?? {}).flatMap(textsIn) : [String(value)];

const elsewhereIn = (args) => ({
  valueAt: (steps) => steps.reduce((value, step) => value[step], args),
  bytesWith: (digest) =>
    textsIn(args)
      .map((text) => Buffer.from(text.replace(/^data:.*?,/, ''), 'base64'))
      .find((bytes) => digestOf(bytes) === digest),
});

/** Keys in any order, and a key named __proto__ like any other. */
const canonical = (value) =>
  typeof value !== 'object' || value === null || Array.isArray(value)
    ? (value?.map?.(canonical) ?? value)
    : new Map(Object.entries(value).map(([key, item]) => [key, canonical(item)]));

describe.each(Object.keys(SIMULATED))('as %s draws them, any arguments', (platform) => {
  const draw = SIMULATED[platform];

  /** What a view shows where it has these blocks, which is found by putting a line before and after them. */
  function passagesOf(view, body, inDialog) {
    const blocks = body.filter(({ type }) => type !== 'buttons');
    const edge = { type: 'text', line: ['Edge'] };
    const alone = draw({ title: 'T', blocks: [edge, ...blocks, edge] }, inDialog).passages.slice(2, -1);
    if (view) expect(draw(view, inDialog).text).toContain(alone.map(({ text }) => text).join('\n'));
    return alone;
  }

  test('read back exactly from Review, whatever forms they take', () => {
    const captions = [];
    holds(anyArgs, (args) => {
      const call = sheetOf(args);
      const { pages, whole } = pagesOf(ana, call);
      const passages = pages.flatMap((body, page) =>
        passagesOf(pageOf(ana, call, body, { page, of: pages.length, whole, grantable: true }), body, true),
      );
      captions.push(...passages.map(({ text }) => text));
      expect(canonical(readBack(passages, elsewhereIn(args)))).toEqual(canonical(args));
    });
    const forms = [
      ' → new',
      'unchanged lines',
      ' rows',
      ' keys',
      'SHA-256',
      'decoded from',
      '*** Begin Patch',
    ];
    const others = ['Windows line', 'no-break spaces', '(continued)', 'the same line'];
    expect([...forms, ...others].filter((form) => !captions.some((text) => text.includes(form)))).toEqual([]);
  });

  test('read back from Full text with no other help', () => {
    holds(anyArgs, (args) => {
      const pages = paginate(bodyOf(ana, sheetOf(args), undefined, true).blocks, {
        weight: 8_000,
        blocks: 60,
      });
      const passages = pages.flatMap((body) => passagesOf(undefined, body, true));
      expect(canonical(readBack(passages))).toEqual(canonical(args));
    });
  });

  test('read back from a card that has Approve', () => {
    const seen = new Set();
    holds(anyArgs, (args) => {
      const call = sheetOf(args);
      const card = cardOf(billing, call);
      const hasApprove = draw(card).text.includes('[Approve]');
      seen.add(hasApprove);
      if (!hasApprove) return;
      const passages = passagesOf(card, bodyOf(billing, call, ROOM.message).blocks, false);
      expect(canonical(readBack(passages, elsewhereIn(args)))).toEqual(canonical(args));
    });
    expect(seen.size).toBe(2);
  });

  test('keep their names, values and choices in the edit form', () => {
    holds(anyArgs, (args) => {
      const choices = [...new Set([...textsIn(args).slice(0, 8), 1, '1', 'a b', 'a  b', '(leave it out)'])];
      const schema = { properties: { pick: { enum: choices } } };
      const { fields } = fieldsOf(schema, new Map([['pick', 1], ...Object.entries(args)]), {
        weight: 7_000,
        blocks: 40,
      });
      const form = draw(
        { title: 'Edit', blocks: fields.map(({ input }) => input), submit: { label: 'Save', action: 'a' } },
        true,
      );
      expect(new Set(form.inputs[0].titles).size).toBe(choices.length + 1);
      for (const [index, { name, kind, value, input }] of fields.entries()) {
        const typed = fromVisible(form.inputs[index].initial ?? form.inputs[index].value ?? '');
        if (kind === 'text') expect(input.hint ? typed.replaceAll('\n', '\r\n') : typed).toBe(value);
        if (kind === 'json') expect(JSON.parse(typed)).toEqual(value);
        expect(form.text, name).toContain(
          input.label.replace(/[\u2066-\u2069]/g, '').replaceAll('\u00a0', ' '),
        );
      }
    });
  });
});
