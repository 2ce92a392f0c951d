import { startCalendar } from '../../src/playground/calendar.ts';

const { CALENDAR_URL, CALENDAR_TOKEN } = process.env;
if (!CALENDAR_URL || !CALENDAR_TOKEN) {
  console.error('Set CALENDAR_URL and CALENDAR_TOKEN, as README.md in this folder shows.');
  process.exit(1);
}
const { url } = await startCalendar({ port: Number(new URL(CALENDAR_URL).port), token: CALENDAR_TOKEN });
console.log(`The sample calendar is at ${url}`);
