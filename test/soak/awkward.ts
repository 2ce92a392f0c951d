import fc from 'fast-check';

/** Text that has broken parsers, databases and renderers before. */
export const awkwardText = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 12 }),
  fc.constantFrom(
    ...[
      '',
      ' ',
      '\0',
      '\r\n',
      '\uFEFF',
      '\u202E',
      '\uD800',
      '“',
      '%',
      '%00',
      '\\',
      "'",
      '*',
      '_',
      '-1',
      '../',
      '${X}',
    ],
    ...[
      '__proto__',
      'constructor',
      'toString',
      'null',
      '<!channel>',
      '<at>x</at>',
      '&amp;',
      '{{DATE(x)}}',
      'a:b & !|',
    ],
    ...['0000-01-01T00:00:00Z', '9999-12-31T23:59:59-23:59', '2035-02-30T00:00:00Z', '2035-01-01T00:00:00Z'],
    ...['x'.repeat(200), '😀'.repeat(200), '&'.repeat(2_999), 'word '.repeat(700)],
  ),
);
