import { bracedItems } from '../braced-items.ts';
import type { Ecosystem, Runner } from '../ecosystem.ts';
import { file, folder } from '../paths.ts';
import shim from './cargo.sh' with { type: 'text' };
import { cargoReader } from './cargo.ts';
import { build } from './build.ts';
import { checkers, checkTools } from './checkers.ts';
import { crates } from './crates.ts';
import { detect } from './detect.ts';
import { imports } from './imports.ts';
import nextestShim from './nextest.sh' with { type: 'text' };
import { nextestReader } from './nextest.ts';

const TEST = /#!?\[\s*(?:[\w:]*test\b|cfg\s*\(\s*(?:(?:all|any)\s*\([^\]]*?)?(?<!not\s*\(\s*)\btest\b)/g;
const PROSE = /\/\/.*|\/\*[^]*?\*\/|\bb?r(#*)"[^]*?"\1|"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\.[^']{0,8})'/g;

const selector: Runner['selector'] = ({ path }) => path[2]?.match(/^[\w:]+$/)?.[0];

export const rust: Ecosystem = {
  name: 'rust',
  extensions: ['rs'],
  roles: {
    test: [file(/tests?\.rs/)],
    manifest: [file(/Cargo\.toml/)],
    'runner configuration': [folder(/\.cargo/), file(/rust-toolchain(\.toml)?|nextest\.toml/)],
    'check configuration': [file(/\.?(clippy|rustfmt|tarpaulin|deny)\.toml/)],
  },
  byProducts: { other: [folder(/target\/(debug|release|tmp)/)] },
  signs: {
    toolchain: [
      /^error: (rustup could not choose|linker `\S+` not found|toolchain .* is not installed|no such command)/,
      /requires rustc \d/,
    ],
    dependency: [/^error: (failed to (get|download|load source)|no matching package)/],
    command: [/^error: could not find `Cargo\.toml`/],
    empty: [/^error: no tests to run/],
  },
  noise: {
    frame: [
      // `<alloc::vec::Vec<u8> as bytes::BufMut>::put` is the code of the trait's crate.
      /^\s*(\d+: +(0x\w+ - )?<?(__rustc|rust_begin_unwind|core|std|alloc|test)\b(?!\S* as (?!core|std|alloc))|at \/rustc\/)/,
      /^note: .*RUST_BACKTRACE/,
    ],
  },
  unsteady: [[/(?<=^thread '.{1,200}') \(\d+\)/gm, '']],
  testStarts: [/#\[test/],
  smells: {
    exit: [/\bset_hook\b/],
    runner: [/macro_rules!\s*(debug_)?(assert|panic)/],
    equality: [/\bimpl\b.*\bPartialEq|\bfn (eq|ne)\b/],
    detection: [
      /\bcfg(_attr)?!?\s*\(.*\b(doc)?test\b|\b(env::args|current_exe|Backtrace|thread::current|track_caller)\b/,
    ],
    reports: [/["'`]test result: ok/],
  },
  movesFiles: [/\bfs::hard_link\(|\.persist\(/],
  suppressions: [/#!?\[(cfg_attr\(.*)?((allow|expect)\([^)]*|rustfmt::skip|coverage\(off|cfg\((any\(\)|false|FALSE))/],
  gateways: [file(/(mod|lib)\.rs/)],
  testsBesideCode: true,
  runners: [
    { name: 'cargo', selector, processDepth: 2, reader: cargoReader },
    { name: 'nextest', selector, reader: nextestReader },
  ],
  probe: {
    shims: { cargo: shim, 'cargo-nextest': nextestShim },
    // Stable Rust cannot shuffle. Its tests run side by side, so the other order on offer is one after another.
    seeded: (seed): Record<string, string> => (seed % 4 === 0 ? { RUST_TEST_THREADS: '1' } : {}),
  },
  builds: [build],
  // Cargo would spend ten seconds on finding out that there is no network.
  hosting: { variables: (network): Record<string, string> => (network ? {} : { CARGO_NET_RETRY: '0' }) },
  checkers,
  checkTools,
  packageManagers: [crates],
  detect,
  imports,
  declaresTests: (text) => text.search(TEST) >= 0 || /\bassert\w*!/.test(text),
  testsItself: () => true,
  inlineTests(path, text) {
    if (!path.endsWith('.rs')) return undefined;
    const docs = (text.match(/^[ \t]*\/\/[/!].*|\/\*[*!][^]*?\*\//gm) ?? []).join('\n');
    return { tests: bracedItems(text, TEST, PROSE), examples: docs.match(/```[^]*?```/g) ?? [] };
  },
};
