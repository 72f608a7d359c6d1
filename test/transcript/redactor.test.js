import assert from 'node:assert/strict';
import test from 'node:test';
import * as fc from 'fast-check';
import { Redactor } from '../../src/transcript/redactor.ts';
import { secretsInAnyFile, secretsInCredentials, secretsInVariable } from '../../src/transcript/secrets.ts';

function redactorOf(variables, origin = 'passed') {
  const redactor = new Redactor();
  redactor.learn(Object.entries(variables).flatMap(([name, value]) => secretsInVariable(name, value, origin)));
  return redactor;
}

test('everyday values are no secrets', () => {
  const values = ['true', '3000', 'production', 'http://localhost:3000', 'en_US.UTF-8', '1.22.333', ''];
  const { redact } = redactorOf(Object.fromEntries(values.map((value, index) => [`V${index}`, value])));
  assert.equal(redact(values.join(' ')), values.join(' '));
});

test('a secret is hidden in any text and spelling, and comes back only where it was', async () => {
  const secret = fc.string({ minLength: 6 }).map((text) => `s3-${text}-x`);
  const property = fc.property(secret, fc.string(), (value, around) => {
    const { redact, unredact } = redactorOf({ V: value });
    const text = `${around}${value}${around}`;
    assert.ok(!redact(text).includes(value));
    assert.equal(unredact(redact(text), text), text);
    assert.equal(unredact(redact(text), around), redact(text));
    for (const spelling of [encodeURIComponent(value), JSON.stringify(value), btoa(value), btoa(text)])
      assert.match(redact(spelling), /\[redacted-\d+\]/);
  });
  await fc.assert(property, { seed: 3, numRuns: 200 });
});

test('a password that is a common word is hidden, but a patch may still use the word', () => {
  const redactor = redactorOf({ PGPASSWORD: 'postgres', API: 'k-93be01d7aa' });
  assert.equal(redactor.redact('postgres'), '[redacted-1]');
  assert.deepEqual([redactor.addsSecret('', 'postgres'), redactor.addsSecret('', 'k-93be01d7aa')], [false, true]);
});

test('the parts of a variable are hidden, and the words around them are not', () => {
  const variables = {
    URL: 'postgres://admin:s3cr%40t-word9@localhost:5432/production?sslmode=require',
    WEAK: 'mysql://root:sunshine@db/shop',
    CONNECTION: 'Server=database;User=admin;Password=tr0ub4dor-x;',
    ACCOUNT: JSON.stringify({
      type: 'service_account',
      client_secret: 'quoted"secret-7',
      token_uri: 'https://a.invalid/token',
    }),
    DB_PASS: 'open-sesame',
  };
  const secrets = ['s3cr%40t-word9', 's3cr@t-word9', 'tr0ub4dor-x', 'quoted"secret-7', 'open-sesame', ':sunshine@'];
  const words =
    'postgres admin localhost:5432 production sslmode=require sunshine database service_account https://a.invalid/token';
  for (const origin of ['passed', 'declared']) {
    const { redact } = redactorOf(variables, origin);
    for (const secret of secrets) assert.match(redact(secret), /^\[redacted-\d+\]$/, `${origin} ${secret}`);
    assert.equal(redact(words), words);
  }
});

test('any long run of a secret is hidden, and so are the ends that a cut leaves', async () => {
  const secret = '/q7Zr2Lw9xTb4Nm8Vc3Hy6Pd1Fg5Js0A';
  const { redact } = redactorOf({ A: secret, B: 'correct-configuration-staple' });
  const runs = fc.property(fc.nat(20), fc.integer({ min: 12, max: 32 }), (start, length) =>
    assert.match(redact(`<${secret.slice(start, start + length)}>`), /^<\[redacted-\d+\]>$/),
  );
  await fc.assert(runs, { seed: 1 });
  assert.match(redact("assert 'correct-c...n-staple' == ''"), /^assert '\[redacted-\d+\]\.{3}\[redacted-\d+\]' == ''$/);
  assert.equal(redact('the correct configuration, --configuration'), 'the correct configuration, --configuration');
});

test('a credential file gives up its secrets in any format', () => {
  const texts = [
    '{\n "installed": { "client_secret": "@", "type": "service_account" }\n}',
    'production:\n  adapter: postgresql\n  password: @ # Ours.\n',
    'keys:\n  - @\n',
    'secret: >\n  @\n',
    '[default]\naws_secret_access_key = @\n',
    '<server><password>@</password></server>',
    'machine a.invalid login me password @',
    '//a.invalid/:_authToken=@',
    'db:5432:shop:me:@\n',
    'export ANYTHING="@"',
    '@\n',
  ];
  for (const text of texts)
    assert.deepEqual([...new Set(secretsInCredentials(text.replace('@', 'dummy-value-42')))], ['dummy-value-42'], text);
});

test('in any other file, the name and the value must both speak for a secret', () => {
  const plain = [
    '{"js-tokens": "^4.0.0", "registry-auth-token": "5.0.2", "password": "Passwort", "token": "auth.form.token"}',
    'password: ${DB_PASSWORD_1}\ntoken: <your-token-1>\nsecret: /run/secrets/db1\ncache_key: build-2024-v1',
  ];
  for (const text of plain) assert.deepEqual(secretsInAnyFile(text, false), []);
  const code = "const token = sha256.digest;\nconst apiKey = 'dummy-value-42';";
  assert.deepEqual(secretsInAnyFile(code, true), ['dummy-value-42']);
});
