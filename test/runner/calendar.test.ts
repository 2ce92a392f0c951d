import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { loadConfig } from '../../src/config/load.ts';
import { startCalendar } from '../../src/playground/calendar.ts';
import { CALENDAR_CONFIG } from '../../src/playground/calendar-config.ts';
import { keyOf } from '../support/sample.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';

const PATH = 'examples/calendar/signoff.yaml';
const { agents, credentials, tools, rules } = parse(readFileSync(PATH, 'utf8'));
const BOOKING = JSON.parse(/--json '(.*?)'/s.exec(readFileSync('examples/calendar/README.md', 'utf8'))[1]);

test('the example loads as it is, and the playground runs the same set-up', () => {
  const env = { ASSISTANT_KEY: keyOf('assistant'), CALENDAR_URL: 'http://127.0.0.1:4010' };
  expect(Object.keys(loadConfig(PATH, env).config.tools)).toHaveLength(3);
  expect(CALENDAR_CONFIG).toEqual({ credentials, tools, rules });
});

describe.each(PLATFORMS)('on %s', (on) => {
  test('colleagues are invited at once, an outsider waits for a person, and each event is read back', async () => {
    const calendar = await startCalendar();
    onTestFinished(calendar.stop);
    const env = { ...calendar.env, ASSISTANT_KEY: keyOf('assistant') };
    const { agent, chat } = await startWorld({ on, env, config: { agents, credentials, tools, rules } });
    const assistant = agent('assistant');

    const inside = await assistant.post('/v1/calls?wait=30', BOOKING);
    expect(inside).toMatchObject({
      state: 'verified',
      result: { check: { evidence: { body: BOOKING.args } } },
    });
    expect(chat.cards('@ana')).toEqual([]);

    const attendees = ['Ben@Example.com', 'pat@notexample.com'];
    const outside = await assistant.submit({ tool: 'calendar.create', args: { ...BOOKING.args, attendees } });
    const card = await chat.card('@ana', 'someone outside the company is invited');
    expect(calendar.events.size).toBe(1);
    await chat.as('ana').click(card, 'Approve');
    expect(await assistant.read(outside, 30)).toMatchObject({ state: 'verified' });
    await chat.card('@ana', 'Verified: calendar.create');

    const cancel = await assistant.submit({
      tool: 'calendar.cancel',
      args: { id: inside.result.evidence.body.id },
    });
    const plan = await chat.card('@ana', 'asks to run calendar.cancel');
    expect(plan.text).toContain('ben@example.com');
    await chat.as('ana').click(plan, 'Approve');
    expect(await assistant.read(cancel, 30)).toMatchObject({ state: 'verified' });

    const list = await assistant.post('/v1/calls?wait=30', {
      call_id: 'list',
      tool: 'calendar.list',
      args: {},
    });
    expect(list.result.evidence.body).toMatchObject([{ attendees }]);
  });
});
