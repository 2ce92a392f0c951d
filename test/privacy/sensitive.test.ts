import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { MASK, masked, maskerOf } from '../../src/audience/mask.ts';
import { replaceSecrets } from '../../src/policy/secret-arguments.ts';

const filler = (length) => 'a1B2'.repeat(length).slice(0, length);
const hex = (length) => '0a1b'.repeat(length).slice(0, length);
const pem = (end, kind = 'RSA ') => `-----${end} ${kind}${['PRIVATE', 'KEY'].join(' ')}-----`;

/** Sample values in each shape, put together here so that no scanner takes this file for a leak. */
const TOKENS = {
  GitHub: `ghp_${filler(36)}`,
  'GitHub, fine-grained': `github_pat_${filler(22)}_${filler(59)}`,
  Slack: ['xoxb', '1234567890', filler(24)].join('-'),
  'a Slack app': ['xapp', '1', 'A0000000000', '1000000000000', hex(64)].join('-'),
  npm: `npm_${filler(36)}`,
  AWS: `AKIA${filler(16).toUpperCase()}`,
  OpenAI: `sk-${filler(20)}T3BlbkFJ${filler(20)}`,
  'an OpenAI project': `sk-proj-${filler(30)}_${filler(90)}`,
  Anthropic: `sk-ant-api03-${filler(93)}AA`,
  Stripe: `sk_live_${filler(24)}`,
  GitLab: `glpat-${filler(20)}`,
  Google: `AIza${filler(35)}`,
  'Hugging Face': `hf_${filler(34)}`,
  SendGrid: `SG.${filler(22)}.${filler(43)}`,
  Vault: `hvs.${filler(28)}`,
  Telegram: `123456789:AA${filler(33)}`,
  JWT: `eyJ${filler(30)}.eyJ${filler(30)}.${filler(30)}`,
};

/** Each has `§` where its secret goes. */
const PASSWORD_FORMS = [
  'PGPASSWORD=§ psql -h db.example.com',
  'export DB_PASSWORD="§" && make',
  "MYSQL_PWD='§' mysql",
  'docker run -e POSTGRES_PASSWORD=§ -p 5432:5432 postgres',
  'echo "SMTP_PASS=§" >> .env',
  'HOST=db\r\nCLIENT_SECRET=§\r\nPORT=1',
  'printf "A=1\\nAPI_KEY=§\\n"',
  'database:\n  password: §\n  port: 5432',
  '[db]\npassword = §\n',
  'const dbPassword: string = "§";',
  "connect(user='ana', password='§')",
  "os.environ['API_TOKEN'] = '§'",
  "'secret' => '§',",
  `curl -d '{"user":"ana","password":"§"}' example.com`,
  'curl -d "{\\"api_key\\": \\"§\\"}" example.com',
  'Server=db;User Id=sa;Password=§;Encrypt=true',
  '<password>§</password>',
  '- name: DB_PASSWORD\n  value: §',
  'https://example.com/me?access_token=§&page=2',
  'https://app:§@example.com/',
  'postgres://app:§@localhost/app',
  'redis://:§@cache:6379',
  'curl -u user1:§ https://api.example.com/me',
  "curl -sS -d 'a; b' \\\n  --user 'ana@example.com:§' example.com",
  'curl -su "$USER:§" example.com',
  'curl -H "X-Api-Key: §" example.com',
  "curl -H 'PRIVATE-TOKEN: §' example.com",
  'TOKEN=§ ./run',
  'java -Dspring.datasource.password=§ -jar app.jar',
  'token="$A/PASSWORD=§"',
  "SECRET_KEY='§'",
  'oauth_token_secret=§',
  'SECRET_ACCESS_TOKEN=§',
  'get(url, auth=("ana", "§"))',
  'mysql -u root -p§ shop',
  "mysqldump -P 3306 -p'§' shop | gzip",
  'deploy --password § --force',
  'deploy --client-secret=§',
  'run(["deploy", "--token", "§"])',
  'kubectl create secret generic db --from-literal=password=§',
  'docker login -u ana -p § example.com',
  'echo § | docker login -u ana --password-stdin',
  'sshpass -p § ssh -p 2222 host',
  'redis-cli -a § ping',
  'openssl rsa -passin pass:§ -in a.pem',
  'htpasswd -bc users ana §',
  "echo 'ana:§' | chpasswd",
  "CREATE USER ana IDENTIFIED BY '§';",
  "ALTER ROLE ana WITH PASSWORD '§';",
  'machine example.com login ana password §',
  'The password is § from now on',
  'DATABASE_PASSWORD_PROD_EU=§ ./migrate',
  'JWT_SECRET_STAGING: §',
  'GITHUB_TOKEN_CI=§',
  'REDISCLI_AUTH=§ redis-cli',
  'gh secret set NPM_TOKEN --body §',
  'aws ssm put-parameter --name /db --value § --type SecureString',
  'ConvertTo-SecureString "§" -AsPlainText -Force',
];
const KEY_FORMS = [
  'Authorization: Bearer §',
  'curl -H "authorization: token §" example.com',
  'headers = {"Authorization": "Basic §"}',
  'Authorization: §',
  'Cookie: theme=dark; session=§',
  'STRIPE_KEY=§',
  'API_KEY_OPENAI=§',
  'ENV API_TOKEN §',
  'aws configure set aws_secret_access_key §',
  '//registry.example.com/:_authToken=§ && npm publish',
  'git clone https://§@example.com/a.git',
  'curl -u §: example.com',
  'https://example.com/blob?sv=1&sig=§',
  `https://hooks.${'slack'}.com/services/§`,
  `${pem('BEGIN')}\n§\n${pem('END')}`,
  `${pem('BEGIN', 'ENCRYPTED ')}\\n§`,
];

const UUID = '6f1c2a9e-0000-4000-8000-000000000001';
const UUID_FORMS = [
  'HEROKU_KEY=§ ./deploy',
  'HEROKU_KEY: §',
  'https://example.com/a?key=§',
  'curl -H "Authorization: §" example.com',
  'curl -u §: example.com',
  'vault login §',
];

const ORDINARY = [
  {
    order_key: UUID,
    IDEMPOTENCY_KEY: UUID,
    command: 'ssh',
    args: ['-p', '2222', 'host'],
    id: btoa('Invoice:12345678'),
  },
  'PASSWORD_POLICY=strict PASSWORD_MIN_LENGTH=12 SECRET_NAME=prod-db ISSUE_KEY=PROJ-123 AUTH=oauth2',
  'aws ssm put-parameter --name /region --value eu-west-1 --type String; vault login -method=oidc',
  { account_id: '123456789012', invoice: 'INV-2027-000123', amount: 12.5, paid: null },
  { max_tokens: 100, token: 'USDC', page_token: filler(30), idempotency_key: hex(32), key: hex(40) },
  { password: '$DB_PASSWORD', secret: true, password_file: '/run/secrets/db', first_pass: 12 },
  ['docker', 'run', '-u', '1000:1000', '-p', '80:80', 'nginx'],
  UUID,
  'https://example.com/invoices/1?page=2&sort_key=name',
  'postgres://db.example.com:5432/app ssh://git@example.com:22/a.git',
  'Describe the bearer authentication/authorization flow',
  'The bearer of this letter may collect the parcel. Basic authentication is off.',
  'Authorization: required for refunds. Password: must have twelve characters.',
  'Send "Authorization: Bearer token", or use the --password flag',
  `git checkout ${hex(40)} && docker pull app@sha256:${hex(64)}`,
  'TOKEN=$TOKEN PASSWORD="$(cat pw)" SECRET= API_KEY=<your key> PWD=/app make',
  'curl -u "$USER:$PASSWORD" -H "Authorization: Bearer $TOKEN" example.com; date -u +%H:%M',
  'generate(max_tokens=100, pad_token="<|endoftext|>", api_key=api_key, password=pw)',
  'tokenizer = AutoTokenizer.from_pretrained("bert-base-uncased")',
  'token = os.environ["TOKEN"]\nself.password = password\nsecret = load_secret()',
  'export const secret = z\n  .string();\npassword = b""\npassword = f"{given}"\ntoken = next_word',
  'def login(user: str, password: str):\n    if password == expected: pass',
  'password = input("Password: ") + getpass("Again, password: ")',
  'interface Login { password: string; apiKey: process.env.KEY }',
  'password: "{{ vault_password }}"',
  'mysql -u root -p shop && mkdir -pv out && ssh -p 22 host',
  'kubectl get secret db-login-2 && docker login --password-stdin < file',
  'arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db',
  `grep -rl -- '${pem('BEGIN')}' /etc/ssl`,
  `token_address = "0x${hex(40)}"; MAX_TOKENS=4096; secret: { name: db }`,
  'print(f"Chars per token: {average:.2f}")',
  'pip install sk-learn-is-not-the-name-of-it',
];

describe('masking', () => {
  it.each(Object.entries(TOKENS))('masks %s bare, after a line break, nested and as a key', (_, token) => {
    const places = (one) => [one, `first line\n${one}`, `a\\n${one}`, { list: [{ deep: `use ${one} now` }] }];
    expect(places(token).map(masked)).toEqual(places(MASK));
    expect(masked({ [token]: 1, [` ${token}`]: 2 })).toEqual({ [`${MASK} 1`]: 1, [` ${MASK} 2`]: 2 });
  });

  it.each(PASSWORD_FORMS)('masks the password in %j, and shows the rest', (form) => {
    for (const password of ['hunter2x', 'Tr0ub4dor!x-y', filler(40)])
      expect(masked(form.replace('§', password))).toBe(form.replace('§', MASK));
  });

  it.each(KEY_FORMS)('masks the key in %j, and shows the rest', (form) => {
    for (const key of [filler(40), hex(64)])
      expect(masked(form.replace('§', key))).toBe(form.replace('§', MASK));
  });

  it.each(UUID_FORMS)('takes a UUID for a key in %j', (form) => {
    expect(masked(form.replace('§', UUID))).toBe(form.replace('§', MASK));
  });

  it('masks passwords that are words, phrases or full of signs', () => {
    const forms = {
      'PGPASSWORD=§ psql -U postgres': 'postgres',
      'https://example.com/?user=ana&password=§': 'secret',
      'password: §': 'changeme',
      'DATABASE_PASSWORD_PROD_EU=§': 'short',
      '§': btoa('DB_PASSWORD=hunter2x\n'),
      'host=db password=§ dbname=shop': 'swordfish',
      "PASSPHRASE='§' make": 'correct horse battery staple',
      "DB_PASSWORD='§' make": 'a;b&c|(d)$1',
      'mysql://app:§@db/shop': 'p@ss:w0rd',
      'A=1\nDB_PASSWORD=§\nB=2': 'k9#x&Zq(2,w',
      'DB_PASSWORD="§"': 'k9&Zq(2 w',
      'password: "§"': '[x9!abc]',
      'Basic §': btoa('ana:pw'),
      [`${pem('BEGIN')}\n§\n${pem('END')}`]: `${filler(64)}\n${filler(64)}\n${filler(6)}==`,
    };
    for (const [form, secret] of Object.entries(forms))
      expect(masked(form.replace('§', () => secret))).toBe(form.replace('§', MASK));
  });

  it('knows a value by its key, or by the item before it', () => {
    const places = (one) => [
      { aws_secret_access_key: one, db: { password: [one] }, clientSecret: one },
      { headers: { Authorization: `Basic ${one}`, 'X-Auth-Token': one, Cookie: `id=${one}` } },
      { env: [{ name: 'API_KEY', value: one }] },
      ['deploy', '--password', one, '--force'],
      ['curl', '-s', '-u', `ana:${one}`],
      ['mysql', `-p${one}`],
      { command: 'curl', args: ['-u', `ana:${one}`] },
      { Name: 'DB_PASSWORD', Value: one, appKey: one },
      { ParameterKey: 'DBPassword', ParameterValue: one },
    ];
    for (const [index, place] of places(filler(40)).entries())
      expect(masked(place)).toEqual(places(MASK)[index]);
    expect(masked({ a: `${TOKENS.AWS},${filler(40)}` })).toEqual({ a: `${MASK},${MASK}` });
  });

  it('masks a secret where it is repeated with nothing to know it by', () => {
    expect(masked({ password: 'hunter2x', again: 'echo hunter2x' })).toEqual({
      password: MASK,
      again: `echo ${MASK}`,
    });
    expect(maskerOf([], [{ pin: 4711 }, 'a b"c'])(['pin 4711', '?p=a%20b%22c', 4711])).toEqual([
      `pin ${MASK}`,
      `?p=${MASK}`,
      MASK,
    ]);
  });

  it.each([
    'TOKEN="$(rm -rf /srv)"',
    'PASSWORD=abcd;rm -rf /srv',
    'PASSWORD="abcd`rm -rf /srv`"',
    `echo "PASSWORD='"; rm -rf /srv; echo "'"`,
    `# ${pem('BEGIN')}\nrm -rf /srv\n# ${pem('END')}`,
    '_authToken=abcdefgh1 && rm -rf /srv',
  ])('leaves the command in %j in sight', (command) => {
    expect(masked(command)).toContain('rm -rf /srv');
  });

  it.each(ORDINARY.map((value) => [value]))('leaves %j alone', (value) => {
    expect(masked(value)).toEqual(value);
  });

  it('only ever puts masks in the place of text, and never leaves a token', () => {
    const pieces = fc.constantFrom(...PASSWORD_FORMS, ...KEY_FORMS, '"', "'", '\\', '\n', '=', ' ');
    const around = fc
      .array(pieces, { maxLength: 4 })
      .map((some) => some.join('').replaceAll('§', 'hunter2x'));
    fc.assert(
      fc.property(around, fc.constantFrom(...Object.values(TOKENS)), around, (before, token, after) => {
        const text = `${before} ${token} ${after}`;
        const shown = masked(text);
        expect(shown).not.toContain(token.slice(-16));
        const kept = shown.split(MASK).map((piece) => piece.replace(/\W/g, '\\$&'));
        expect(text).toMatch(new RegExp(`^${kept.join('[^]+')}$`));
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  // Time that grew with the square of the size would take many minutes here.
  it.each([
    ...[
      'a',
      ' ',
      '1',
      'eyJ',
      'eyJ-',
      '\\neyJ',
      'xoxb-',
      'SG.a',
      'https://a',
      '://a:',
      'secret_access_key ',
      'password',
    ],
    ...[
      'password=',
      'password="',
      'token:$',
      '--token ',
      'curl -u ',
      'mysql "',
      'echo a |',
      'cookie:=',
      pem('BEGIN'),
    ],
  ])('gets through a megabyte of %j and finds the token at its end', (start) => {
    expect(masked(`${start.repeat(2 ** 20 / start.length)}\n${TOKENS.GitHub}`).slice(-50)).toContain(MASK);
  });
});

describe('arguments that a schema marks', () => {
  const secret = { type: 'string', writeOnly: true };
  const open = { type: 'string' };
  const $defs = { secret, open, login: { properties: { pin: { $ref: '#/$defs/secret' } } } };
  const of = (login) => ({ $defs, properties: { login, name: { $ref: '#/$defs/open' } } });
  const hidden = (schema, login) =>
    replaceSecrets({ name: 'users.add', schema }, { login, name: 'ana' }, () => 'hidden');
  const itself = (one) => one;

  it.each(
    Object.entries({
      writeOnly: [of(secret)],
      'format: password': [of({ format: 'password' })],
      'a nested object': [
        of({ properties: { inner: { properties: { pin: secret } } } }),
        (pin) => ({ inner: { pin, user: 'ana' } }),
      ],
      'an array': [of({ items: { prefixItems: [open, secret] } }), (pin) => [['ana', pin]]],
      'a chain of references': [of({ items: { $ref: '#/$defs/login' } }), (pin) => [{ pin, user: 'ana' }]],
      'a branch': [of({ anyOf: [open, { allOf: [secret] }] })],
      'a cycle': [
        of({ properties: { next: { $ref: '#/properties/login' }, pin: secret } }),
        (pin) => ({ next: { next: { pin } } }),
      ],
      'a dynamic reference': [of({ $dynamicRef: '#anything' })],
      'allOf at the top': [{ allOf: [{ properties: { name: open } }, { properties: { login: secret } }] }],
      'a condition at the top': [{ if: { required: ['name'] }, else: { properties: { login: secret } } }],
      'a reference at the top': [{ $ref: '#/$defs/args', $defs: { ...$defs, args: of(secret) } }],
      patternProperties: [{ patternProperties: { '^log': secret } }],
      additionalProperties: [{ properties: { name: open }, additionalProperties: secret }],
      'an envelope': [
        { $defs, properties: { tool: { const: 'users.add' }, args: of({ $ref: '#/$defs/login' }) } },
        (pin) => ({ pin }),
      ],
    }),
  )('finds the mark through %s, and on no other value', (_, [schema, around = itself]) => {
    expect(hidden(schema, around('4711'))).toEqual({ login: around('hidden'), name: 'ana' });
  });

  it('takes no sample value or property name for a mark', () => {
    const schema = of({ properties: { writeOnly: open }, default: { format: 'password' } });
    expect(hidden(schema, { writeOnly: 'a' }).login).toEqual({ writeOnly: 'a' });
  });
});
