import assert from 'node:assert/strict';
import test from 'node:test';
import { checkSources } from '../../src/dependencies/admission.ts';
import { describeMove, movesIn } from '../../src/dependencies/moves.ts';
import { findProjects } from '../../src/dependencies/projects.ts';
import { goModules } from '../../src/ecosystems/go/modules.ts';
import { npm } from '../../src/ecosystems/node/npm.ts';
import { pnpm } from '../../src/ecosystems/node/pnpm.ts';
import { yarn, yarnClassic } from '../../src/ecosystems/node/yarn.ts';
import { pip } from '../../src/ecosystems/python/pip.ts';
import { uv } from '../../src/ecosystems/python/uv.ts';
import { crates } from '../../src/ecosystems/rust/crates.ts';

const json = JSON.stringify;

test('declaring a dependency changes its line and nothing else', () => {
  const cases = [
    [
      npm,
      '{\r\n\t"dependencies": {\r\n\t\t"a": "1",\r\n\t\t"z": "1"\r\n\t}\r\n}\r\n',
      '"a": "1",\r\n',
      '"a": "1",\r\n\t\t"lib": "2.0",\r\n',
    ],
    [npm, '{\n  "devDependencies": {\n    "lib": "1"\n  }\n}', '"1"', '"2.0"'],
    [pip, 'Lib[x]>=1; os_name == "posix"  # why\nlib2\n', '>=1', '==2.0'],
    [pip, '-r base.txt\na', 'txt\na', 'txt\na\nlib==2.0\n'],
    [uv, '[project]\nname = "lib"\nkeywords = ["lib"]\ndependencies = ["a[x]", \'lib<2\']\n', '<2', '==2.0'],
    [
      uv,
      '[project]\ndependencies = [\n  "a",\n  "b[x]"  # it\'s [so]\n]\n\n[tool]\n',
      '"  # it\'s [so]\n',
      '",  # it\'s [so]\n  "lib==2.0",\n',
    ],
    [uv, '[project]\ndependencies = ["a"]\n', '"a"', '"a", "lib==2.0"'],
    [uv, '[project]\ndependencies = []\n', '[]', '["lib==2.0"]'],
    [uv, '[project]\nname = "app"\n\n[tool]\n', '"app"\n', '"app"\ndependencies = ["lib==2.0"]\n'],
    [uv, '[project]\n[dependency-groups]\ntest = [\n  "lib",\n]\n', '"lib"', '"lib==2.0"'],
    [
      crates,
      '[dependencies]\nlib = { features = ["x"], version = "1" }\nlibs = "1"\n',
      'version = "1"',
      'version = "2.0"',
    ],
    [crates, '[package]\nversion = "1"\n[dependencies.lib]\nversion = "1.5"\n', '1.5', '2.0'],
    [crates, '[package]\n', ']\n', ']\n\n[dependencies]\nlib = "2.0"\n'],
    [goModules, 'module m\n\nrequire (\n\tlib v1.0.0 // indirect\n\tlibs v1.0.0\n)\n', 'v1.0.0 // indirect', 'v2.0'],
  ];
  for (const [manager, text, from, to] of cases) {
    assert.equal(manager.declare(text, { name: 'lib', version: '2.0' }), text.replace(from, to));
  }
});

test('a request is only a name and a version', () => {
  const odd = [
    '',
    '-x',
    '--registry=x',
    '../a',
    './a',
    '/a',
    'a b',
    'a;b',
    '$(a)',
    'https://example.invalid/a',
    'git+ssh://a',
    'file:a',
    'a\n',
  ];
  for (const manager of [npm, pip, uv, crates, goModules]) {
    for (const name of odd) assert.ok(!manager.names.test(name), `${manager.name} ${name}`);
    for (const version of [...odd, 'latest', 'npm:a@1', '1/a', '1"\n'])
      assert.ok(!manager.versions.test(version), `${manager.name} ${version}`);
  }
  assert.ok(!npm.versions.test('1.tgz') && !pip.names.test('a.tar.gz') && !pip.names.test('a.whl'));
});

test('only the versions of a patched manifest reach the package manager', () => {
  const before = json({ scripts: { test: 'a' }, dependencies: { a: '1', own: 'file:own' } });
  const admit = (more) => npm.admit({ before, after: json({ ...JSON.parse(before), ...more }) });
  assert.equal(admit({ scripts: { prepare: 'b' }, bin: { npm: 'b' } }), before);
  const dependencies = { a: '^2', own: 'file:own' };
  assert.deepEqual(JSON.parse(admit({ scripts: { prepare: 'b' }, dependencies })), {
    scripts: { test: 'a' },
    dependencies,
  });
  assert.doesNotMatch(
    uv.admit({ before: '[project]\n', after: '[project]\ndependencies = ["a"]\n[build-system]\nrequires = ["b"]\n' }),
    /build/,
  );

  const refused = [
    ...['user/repo', 'file:x', 'https://example.invalid/a.tgz', 'exec:a.js', 'a.tgz'].map((a) => [
      npm,
      '{}',
      json({ dependencies: { a } }),
    ]),
    [npm, '{}', json({ overrides: { a: { b: 'github:a/b' } } })],
    [npm, '{}', json({ packageManager: 'pnpm@1.0.0' })],
    [npm, '{}', json({ pnpm: { configDependencies: { a: '1.0.0' } } })],
    [npm, '{}', json({ dependenciesMeta: { a: { built: true } } })],
    ...[
      '-e .',
      '-r other.txt',
      '--index-url x',
      'a @ https://example.invalid',
      './a',
      'a --config-settings=x',
      'a; x --no-binary a',
    ].map((line) => [pip, '', line]),
    [uv, '', '[project]\ndependencies = ["a @ git+https://example.invalid"]'],
    [uv, '', '[tool.uv.sources]\na = { path = "a" }'],
    [uv, '', '[[tool.uv.index]]\nurl = "https://example.invalid"'],
    [crates, '', '[dependencies]\na = { git = "https://example.invalid" }'],
    [crates, '', '[target."cfg(unix)".dependencies.a]\npath = "a"'],
    [crates, '', '[patch.crates-io]\na = { version = "1" }'],
    [goModules, 'module m\n', 'module m\nreplace (\n\ta => ../a\n)\n'],
  ];
  for (const [manager, before, after] of refused)
    assert.throws(() => manager.admit({ before, after }), /not a package and a version/, after);
});

test('a lockfile may gain only what is at a registry', async () => {
  const check = (manager, after) =>
    checkSources(
      { manager, lockfile: 'lock' },
      { before: '', after },
      async () => 'registry = "https://own.invalid/npm/"',
    );
  const forms = [
    [
      npm,
      (resolved) =>
        json({
          packages: { 'node_modules/a': { version: '1.0.0', resolved, funding: { url: 'https://pay.invalid' } } },
        }),
    ],
    [pnpm, (source) => `packages:\n  a@1.0.0:\n    resolution: {tarball: "${source}"}\n`],
    [yarnClassic, (source) => `a@1:\n  version "1.0.0"\n  resolved "${source}"\n`],
    [yarn, (source) => `a@1:\n  resolution: "a@npm:1.0.0::__archiveUrl=${encodeURIComponent(source)}"\n`],
    [uv, (source) => `[[package]]\nname = "a"\nwheels = [{ url = "${source}" }]\n`],
  ];
  for (const [manager, lockfile] of forms) {
    await check(manager, lockfile('https://own.invalid/a.tgz'));
    for (const source of [
      'https://own.invalid@other.invalid/a',
      'https://own.invalid.other.invalid/a',
      'git+https://own.invalid/a',
      'file:a',
    ])
      await assert.rejects(
        check(manager, lockfile(source)),
        /not a package and a version/,
        `${manager.name} ${source}`,
      );
  }
  await assert.rejects(
    check(npm, json({ packages: { 'node_modules/../../npm': { version: '1.0.0' } } })),
    /not a package/,
  );
  await assert.rejects(check(crates, '[[package]]\nsource = "git+https://own.invalid/a"'), /not a package/);
  await assert.rejects(check(pnpm, 'packages: { pnpm@1.0.0: {} }\n---\npackages: {}\n'), /not a package/);
  await assert.rejects(check(npm, '{'), /lock: .*JSON/);
});

test("a workspace's members share its lockfile, and test data is no project", async () => {
  const files = {
    'package.json': '{ "workspaces": ["a"] }',
    'yarn.lock': '__metadata:\n',
    'a/package.json': '{}',
    'a/fixtures/package.json': '{}',
    'go/go.mod': '',
    'py/pyproject.toml': '',
    'py/requirements/dev.txt': '',
  };
  const tree = { files: Object.keys(files), read: async (file) => files[file] };
  assert.deepEqual(await findProjects(tree, '.'), [
    { manager: yarn, root: '.', lockfile: 'yarn.lock', manifests: ['package.json', 'a/package.json'] },
    { manager: goModules, root: 'go', lockfile: 'go/go.sum', manifests: ['go/go.mod'] },
    { manager: pip, root: 'py/requirements', lockfile: undefined, manifests: ['py/requirements/dev.txt'] },
  ]);
});

test('moves are told by the lockfile, and else by the manifest', async () => {
  const side = (dependencies, locked) => (file) =>
    json(
      file === 'manifest'
        ? { dependencies }
        : { packages: Object.fromEntries(locked.map(([name, version]) => [`node_modules/${name}`, { version }])) },
    );
  const moves = await movesIn(
    { manager: npm, manifests: ['manifest'], lockfile: 'lock' },
    side({ a: '^1', stale: '^1' }, [
      ['gone', '3.0.0'],
      ['a', '1.2.0'],
      ['b/node_modules/a', '0.1.0'],
      ['stale', '1.0.0'],
    ]),
    side({ a: '^2', stale: '^2' }, [
      ['a', '2.1.0'],
      ['b/node_modules/a', '0.1.0'],
      ['stale', '1.0.0'],
    ]),
  );
  assert.deepEqual(moves.map(describeMove), [
    'a: 1.2.0 -> 2.1.0',
    'stale: ^1 -> ^2',
    'gone: removed, was 3.0.0 (not declared; a dependency of another package)',
  ]);
});
