import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import test from 'node:test';
import * as fc from 'fast-check';
import { isCredentialFile } from '../../src/workspace/credentials.ts';
import { scrubGitConfig } from '../../src/workspace/git-config.ts';
import { CANARY } from '../support/sandbox.js';

test('credential files are known by name, and examples and source code are not among them', () => {
  const secret = '.env api/.env.local prod.env .npmrc id_ed25519 tls/server.key gha-creds-1.json config/secrets.yml';
  const inHome = '~/.ssh/config ~/.aws/credentials ~/.netrc ~/.docker/config.json ~/.config/gh/hosts.yml';
  const plain = '.env.example .env.sample.local id_rsa.pub src/credentials.ts src/env.js .env.d.ts keys.json README.md';
  for (const path of `${secret} ${inHome}`.split(' ')) assert.ok(isCredentialFile(path), path);
  for (const path of plain.split(' ')) assert.ok(!isCredentialFile(path), path);
});

test('git reads a scrubbed configuration, and finds no token in it', async () => {
  const block = fc.constantFrom(
    `[http "https://a.invalid/]"]\nextraheader = ${CANARY}`,
    `[HTTP] extraHeader = "a \\\n${CANARY}"`,
    `[http]\nextraheader = a\\\n[core]${CANARY}`,
    `[remote "origin"]\n url = https://x:${CANARY}@a.invalid/r # ${CANARY}\n pushurl = ${CANARY}`,
    `[submodule "a"]\nurl = "https://a.invalid/r?token=${CANARY}"`,
    `[url "https://${CANARY}@a.invalid"]\ninsteadOf = a`,
    `[includeIf "gitdir:/"]\npath = ${CANARY}`,
    `[credential]\nhelper = "!echo password=${CANARY}"`,
    `[core]\nsshCommand = ${CANARY}\n; ${CANARY}`,
    `[core] [http] extraheader = ${CANARY}`,
    `[constructor]\nname = ${CANARY}`,
  );
  const property = fc.property(fc.array(block), fc.constantFrom('\n', '\r\n'), (blocks, newline) => {
    const input = scrubGitConfig([...blocks, '[core]\nbare = false\n'].join('\n').replaceAll('\n', newline));
    assert.ok(!input.includes(CANARY), input);
    assert.equal(execFileSync('git', ['config', '-f', '-', 'core.bare'], { input, encoding: 'utf8' }), 'false\n');
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});
