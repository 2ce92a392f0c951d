import { hash } from 'node:crypto';
import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { vectorOf } from '../../src/store/memory-index.ts';
import { DATABASE_KINDS } from '../support/database.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';

/** A memory, the queries that find it, and those that must not. */
const SAMPLES = [
  ['Takes care of the planes', ['caring', 'PLANE'], ['car', 'plan', 'the']],
  ['Drives a car under an MIT licence', ['cars', 'MIT licence'], ['care']],
  ['Has a fishing licence', ['fished'], ['MIT licence']],
  [
    'Mail ana@example.com about v1.2, INV-1042',
    ['Ana@Example.com', 'example.com', 'inv-1042'],
    ['zoe@example.com', 'v2.1'],
  ],
  ['Sends the Mahnungen to accounting', ['Mahnung'], []],
  ['客户希望每月收到发票', ['发票', '票', '客户的发票', '每月发票'], ['发货', '退款']],
  ['張偉喜歡喝烏龍茶', ['張偉', '茶', '他喜歡什麼茶？'], ['咖啡']],
  ['用Slack联系，不要打电话', ['slack', '电话'], ['电脑']],
  ['東京都に住んでいる', ['東京', '住む', 'どこに住んでいますか'], ['大阪に']],
  ['請求書はメールで送ってください', ['請求書', 'ﾒｰﾙ', '請求書を送る'], ['メートル']],
  ['クレジットカードでお寿司を食べました', ['カード', '寿司', '食べる'], ['コード']],
  ['サーバを再起動した', ['サーバー', '起動'], []],
  [
    '고객은 세금계산서를 이메일로 받기를 원합니다',
    ['고객', '계산서', '이메일을', '고객이 원하다', '받다'],
    ['고양이'],
  ],
  ['회사 근처의 집을 계약했습니다', ['집', '집이', '계약', '회사에서', '계약'.normalize('NFD')], ['회의']],
  [
    'يفضل استلام الفاتورة بالبريد',
    ['فاتورة', 'فاتوره', 'بريد', 'الفواتير', 'فَاتُورَة', 'فاتورته', 'تفضل'],
    ['فترة'],
  ],
  ['يقود أحمد الاجتماعات للعملاء في ٢٠٣٠', ['احمد', 'اجتماع', 'العميل', '2030'], ['وقود']],
  [
    'Möchte Rechnungen für alle Häuser',
    ['Rechnung', 'RECHNUNGEN', 'MÖCHTE', 'Haus', 'die Rechnung'],
    ['die Miete'],
  ],
  [
    'Frau Müller wohnt in der Gartenstraße',
    ['GARTENSTRASSE', 'Straße', 'Garten', 'wohnen', 'Mueller', 'muller'],
    [],
  ],
  ['Neue Lieferadresse: Hamburg', ['Adressen', 'neuen'], []],
  [
    "L'équipe préfère les réunions à l’hôtel",
    ['equipe', 'RÉUNION', 'hotels', 'préférer', 'la reunion'],
    ['la gare'],
  ],
  ['Boit du thé', ['thé'], ['the']],
  ['La facturación de los envíos llega mañana', ['facturacion', 'ENVÍO', 'manana', 'llegar'], []],
  ['Vuole le fatture cartacee', ['fattura'], []],
  ['Não aceita devoluções', ['aceitar', 'devolucoes'], []],
  ['Wil geen herinneringen', ['herinnering'], []],
  [
    "Faturaları İstanbul'daki ışıklı ofise, kitabı eve gönder",
    ['fatura', 'FATURALARI', 'istanbul', 'IŞIKLI', 'ofis', 'kitap'],
    [],
  ],
  ['Клиент получает счёта по почте', ['КЛИЕНТЫ', 'счет', 'счетов', 'почта', 'получать'], ['почка']],
  ['Μένει στην οδός Αθηνάς', ['ΟΔΟΣ', 'αθηνας'], []],
  [
    'הלקוח מעדיף לקבל את החשבוניות בדואר, כולל מע"מ',
    ['לקוח', 'לקוחות', 'חשבונית', 'דֹּואַר', 'מע״מ'],
    ['משלוח'],
  ],
  ['ลูกค้าต้องการใบแจ้งหนี้และน้ำส้มทุกเดือน', ['ใบแจ้งหนี้', 'ลูกค้า', 'น้ำส้ม', 'ส้ม'], ['กาแฟ']],
  ['ग्राहक को किताब चाहिए', ['किताब'], ['कातिब']],
  ['Ｏｒｄｅｒ　ＡＢ１２３ from Łódź, Zahlungs\u00adziel', ['orders ab123', 'ＬＯＤＺ', 'Zahlungsziel'], []],
];

async function worldWith(texts, options) {
  const world = await startWorld({ on: [], ...options });
  const remember = (text) => world.biller.post('/v1/memories', { text, owner: 'ana', scope: 'channel' });
  for (const text of texts) await remember(text);
  const { path, lease } = await world.biller.startTask();
  const recall = async (query) =>
    (await world.biller.post(`${path}/recall`, { lease, query })).memories.map(({ text }) => text);
  return { world, remember, recall };
}

describe.each(DATABASE_KINDS)('on the %s database', (database) => {
  test('recall finds a word in its other forms and spellings, and no other word', async () => {
    const { recall } = await worldWith(
      SAMPLES.map(([text]) => text),
      { database },
    );
    for (const [text, finding, missing] of SAMPLES) {
      for (const query of finding) expect.soft(await recall(query), query).toEqual([text]);
      for (const query of missing) expect.soft(await recall(query), query).not.toContain(text);
    }
  });

  test('any text is stored and searched for as text, at any length', async () => {
    const { remember, recall } = await worldWith([], { database });
    const unit = fc.oneof(
      fc.string({ unit: 'grapheme', maxLength: 2 }),
      fc.constantFrom(..."'\\:&|!()*<~.@ 发ก가א"),
    );
    const ideographs = Array.from({ length: 3_000 }, (_, at) => String.fromCodePoint(0x4e00 + at)).join('');
    const longest = [
      ideographs,
      ...['ﷺ', 'ก', '가', '𐐀', 'Übermaß'].map((one) => one.repeat(3_000 / one.length)),
    ];
    for (const text of [...fc.sample(fc.string({ unit }), { seed: 1, numRuns: 30 }), ...longest]) {
      expect((await remember(`sample ${text}`.slice(0, 2_999))).http).toBeLessThan(300);
      expect(await recall(`sample unheard ${text.slice(0, 400)}`)).not.toEqual([]);
    }
  });
});

test('more of the words rank first, and then the words as they were asked for', async () => {
  const texts = ['Rechnung und Mahnung', 'Eine Rechnung', 'Die Rechnungen', '京都が好き', '東京都が好き'];
  const { recall } = await worldWith(texts);
  expect(await recall('Rechnung')).toEqual([texts[1], texts[0], texts[2]]);
  expect(await recall('Rechnungen, Mahnungen oder Quittungen')).toEqual([texts[0], texts[2], texts[1]]);
  expect(await recall('京都')).toEqual([texts[3], texts[4]]);
});

test.each(PLATFORMS)('on %s, a person searches their own memories in their language', async (on) => {
  const { world } = await worldWith(
    SAMPLES.map(([text]) => text),
    { on },
  );
  const ana = world.chat.as('ana');
  let view = await ana.press(await ana.type('@ana', 'memory'), 'Search');
  for (const [query, shown] of [
    ['客户的发票', '客户希望'],
    ['고객이 계산서', '고객은'],
    ['الفواتير', 'الفاتورة'],
    ['die HÄUSER', 'Möchte'],
    ['the', 'Nothing has all those words'],
  ]) {
    view = await ana.press(view, 'Search', { inputs: { query } });
    expect(view.text).toContain(shown);
    expect(view.text).not.toContain('Łódź');
  }
});

test('a migration names today’s search terms, so stored memories have them too', () => {
  const folder = new URL('../../drizzle/', import.meta.url);
  const named = fs
    .readdirSync(folder)
    .filter((name) => name.endsWith('.sql'))
    .flatMap((name) => fs.readFileSync(new URL(name, folder), 'utf8').match(/^-- search terms: .*/gm) ?? []);
  const digest = hash('sha256', SAMPLES.map(([text]) => vectorOf(text)).join('\n'));
  expect(named.at(-1)).toBe(`-- search terms: ${digest.slice(0, 16)}`);
});
