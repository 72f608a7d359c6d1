// The inputs of `scale.js`. Each has a small size, and makes a project of a given size in `dir`. It gives the task file,
// the commands to time on it, and any turns that the model takes before it fixes the bug.
import { smallBug, TEST } from './projects.js';

const range = (count) => Array.from({ length: count }, (_, index) => index);
const filesOf = (count, entry) => Object.fromEntries(range(count).map(entry));

/** Prints TAP without starting Node, so that hundreds of tasks measure agent-run and not the test runner. */
const QUICK_TEST = `grep -q 'i = 0' src/sum.js && printf '1..1\\nok 1 sum\\n' || { printf '1..1\\nnot ok 1 sum\\n'; false; }`;

const junitWriter = (count) => `import fs from 'node:fs';
import { sum } from '../src/sum.js';
const failure = sum([1, 2]) === 3 ? '' : '<failure message="expected 3">at test/report.js:3</failure>';
const cases = Array.from({ length: ${count} }, (_, n) => \`<testcase classname="c\${n % 200}" name="case \${n}">\${n % 100 ? '' : failure}</testcase>\`);
fs.writeFileSync('report.xml', \`<testsuite name="all">\${cases.join('\\n')}</testsuite>\`);
process.exitCode = failure ? 1 : 0;
`;

export const INPUTS = {
  files: {
    size: 20_000,
    commands: ['run', 'verify', 'init', 'validate', 'doctor', 'publish', 'Action run', 'Action publish'],
    async make(dir, size) {
      const file = (n) => [
        `lib/part${n % 50}/group${Math.floor(n / 1000)}/file${n}.js`,
        `export default ${n % 100};\n`,
      ];
      return { bug: await smallBug(dir, filesOf(size, file)), task: { test: TEST } };
    },
  },
  tests: {
    size: 2000,
    commands: ['run', 'verify', 'show', 'report', 'Action run'],
    async make(dir, size) {
      const bug = await smallBug(dir, { 'test/report.js': junitWriter(size), '.gitignore': 'report.xml\n' });
      return { bug, task: { test: 'node test/report.js', results: 'report.xml' } };
    },
  },
  turns: {
    size: 30,
    commands: ['run', 'show', 'replay', 'report', 'Action report'],
    async make(dir, size) {
      const notes = filesOf(size - 1, (n) => [`notes/${n}.txt`, `This is a line of note ${n}.\n`.repeat(100)]);
      const detour = Object.keys(notes).map((path) => [{ do: 'read', path }]);
      return { bug: await smallBug(dir, notes), task: { test: TEST, limits: { turns: size } }, detour };
    },
  },
  tasks: {
    size: 50,
    commands: ['run', 'validate', 'show', 'shells', 'report', 'Action report'],
    async make(dir, size) {
      return {
        bug: await smallBug(dir),
        task: { test: QUICK_TEST, tasks: range(size).map((n) => ({ name: `task-${n}` })) },
      };
    },
  },
  words: {
    size: 200,
    commands: ['explain', 'demo'],
    async make(dir, size) {
      return {
        bug: await smallBug(dir),
        task: { test: TEST },
        line: range(size / 4)
          .map((n) => `ls -l d${n}`)
          .join(' && '),
      };
    },
  },
};
