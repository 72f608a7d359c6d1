import assert from 'node:assert/strict';
import test from 'node:test';
import * as fc from 'fast-check';
import { quote } from '../../src/sandbox/quote.ts';
import { answer, gateFor } from './support.js';

const SEEDED = { seed: 4, numRuns: 300 };

/** Each takes a line and gives one that still runs it. */
const WRAPPINGS = [
  ...[
    'ls && @',
    '@\nls',
    'true || { @\n}',
    '( @\n)',
    'ls | { @\n}',
    '{ @\n} &',
    'echo $( @\n)',
    'echo "a $( @\n)"',
    'cat <( @\n)',
  ],
  ...[
    'if true; then @\nfi',
    'while @\ndo :; done',
    'for a in b; do @\ndone',
    'f() { @\n}; f',
    'A=$( @\n) ls',
    'echo ${A:-$( @\n)}',
  ],
  ...[
    'case a in *) @\n;; esac',
    '[[ $( @\n) ]]',
    'echo $(( $( @\n) ))',
    'ls > "$( @\n)"',
    '! { @\n}',
    'time { @\n}',
    'coproc { @\n}',
  ],
]
  .map((form) => (line) => form.replace('@', () => line))
  .concat(
    [
      'bash -c',
      '/bin/sh -ec',
      'eval',
      'env A=1 bash -c',
      'timeout -k 1 5 sh -c',
      'ls | xargs -n1 sh -c',
      'bash <<<',
      'nohup nice -n 2 bash -lc',
    ].map((start) => (line) => `${start} ${quote(line)}`),
    (line) => `find . -exec sh -c ${quote(line)} \\;`,
    (line) => `cat <<END${line.length}\n$( ${line}\n)\nEND${line.length}`,
  );
const wrapped = (lines) =>
  fc
    .tuple(fc.constantFrom(...lines), fc.array(fc.constantFrom(...WRAPPINGS), { maxLength: 4 }))
    .map(([line, wrappings]) => wrappings.reduce((inner, wrap) => wrap(inner), line));

test('wrapping or chaining a denied command never makes it allowed', async () => {
  const permissions = { mode: 'bypass', allow: ['run_shell_command'], deny: ['touch', 'git commit'] };
  const gate = await gateFor({ permissions });
  const lines = [
    'touch a',
    '"to"uch a',
    '/bin/touch a',
    'command touch a',
    'git -C a commit',
    'sudo ls',
    'git push',
    'cat ~/.netrc',
  ];
  const isRefused = async (line) =>
    assert.match((await gate.decide(line)).reason, /deny rule "\w+( \w+)?" forbids it|No mode allows/);
  await fc.assert(fc.property(wrapped(lines), isRefused), SEEDED);
});

test('wrapping or chaining a command that no rule allows never lets a rule allow it', async () => {
  const gate = await gateFor({
    permissions: { allow: ['bash', 'sh', 'xargs', 'find', 'eval', 'env', 'timeout', 'nohup', 'echo'] },
  });
  const isOpen = async (line) => (await gate.decide(line)).decision === 'deny';
  await fc.assert(fc.property(wrapped(['touch a', 'ls > a', 'cat ../a', 'sed -i p a']), isOpen), SEEDED);
});

test('no input makes the gate throw, or fall back on its last resort', async () => {
  const gate = await gateFor({ permissions: { allow: ['git'], deny: ['rm -rf'] } });
  const pieces =
    `$( ) ( \${ } { [[ ]] $(( )) \` ' " \\ | && ; & < > << <<< >& # = * ? [ ] , ~ - -- -c -e -I -C if then fi for in do done
    case esac a git sed find xargs env bash cd eval timeout printf rm constructor __proto__ .. / é`.split(/\s+/);
  const bash = fc.array(fc.tuple(fc.constantFrom(...pieces), fc.constantFrom(' ', ' ', '', '\n')), { maxLength: 12 });
  const line = fc.oneof(
    bash.map((pairs) => pairs.flat().join('')),
    fc.string({ unit: 'binary' }),
  );
  const answers = async (text) =>
    assert.doesNotMatch((await gate.decide(text)).reason, /could not be judged|Cannot read|not a function|undefined/);
  await fc.assert(fc.property(line, answers), { ...SEEDED, numRuns: 1500 });
});

test('a command past a limit is denied in every mode', async () => {
  const gate = await gateFor({ permissions: { mode: 'bypass' } }, { reply: () => answer('allow') });
  for (const [line, reason] of [
    [`echo ${'é'.repeat(50_001)}`, /longer than 100 KB/],
    [`${'$('.repeat(20_000)}ls${')'.repeat(20_000)}`, /nested too deep/],
    [`${'if a; then '.repeat(2000)}a${'; fi'.repeat(2000)}`, /nested too deep|nesting/],
    [`${'eval '.repeat(100)}ls`, /nested too deep/],
    [`${'env '.repeat(20_000)}ls`, /nested too deep|words/],
    [`cat ${'<<a '.repeat(20_000)}`, /expansions/],
    ['ls;'.repeat(600), /more than \d+ commands/],
  ]) {
    const made = await gate.decide(line);
    assert.equal(made.decision, 'deny');
    assert.match(made.reason, reason);
  }
});
