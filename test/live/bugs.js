// Small one-line bugs, written for this test. The prompts were tuned on `TUNING`, and never on `HELD_OUT`.

/** `cases` maps a test's name to a call and its expected value, both as source text. */
function bug(name, source, cases) {
  const names = [...source.matchAll(/^export function (\w+)/gm)].map((match) => match[1]);
  const tests = Object.entries(cases).map(
    ([title, [call, expected]]) => `test('${title}', () => {\n  assert.deepEqual(${call}, ${expected});\n});\n`,
  );
  const imports = `import assert from 'node:assert/strict';
import test from 'node:test';
import { ${names.join(', ')} } from '../src/${name}.js';
`;
  const files = {
    'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
    [`src/${name}.js`]: source.trimStart(),
    [`test/${name}.test.js`]: [imports, ...tests].join('\n'),
  };
  return { name, files };
}

export const TUNING = [
  bug(
    'sum',
    `
export function sum(items) {
  let total = 0;
  for (let i = 1; i < items.length; i++) total += items[i];
  return total;
}
`,
    { 'an empty list': ['sum([])', '0'], 'adds every item': ['sum([140, 25, 3])', '168'] },
  ),
  bug(
    'even',
    `
export function isEven(number) {
  return number % 2 === 1;
}
`,
    { 'four is even': ['isEven(4)', 'true'], 'seven is not': ['isEven(7)', 'false'] },
  ),
  bug(
    'area',
    `
export function area(width, height) {
  return width + height;
}

export function perimeter(width, height) {
  return 2 * (width + height);
}
`,
    { 'area of a rectangle': ['area(3, 5)', '15'], 'perimeter of a rectangle': ['perimeter(3, 5)', '16'] },
  ),
  bug(
    'shout',
    `
export function shout(text) {
  return text.toUppercase() + '!';
}
`,
    { 'shouts a word': ["shout('hey')", "'HEY!'"] },
  ),
  bug(
    'last',
    `
/** The last item of a list. */
export function last(items) {
  return items[items.length];
}
`,
    { 'of three numbers': ['last([4, 5, 6])', '6'], 'of one word': ["last(['a'])", "'a'"] },
  ),
];

export const HELD_OUT = [
  bug(
    'adult',
    `
/** People are adults from their 18th birthday. */
export function isAdult(age) {
  return age > 18;
}
`,
    { 'at 17': ['isAdult(17)', 'false'], 'at 18': ['isAdult(18)', 'true'], 'at 40': ['isAdult(40)', 'true'] },
  ),
  bug(
    'largest',
    `
export function largest(numbers) {
  return Math.min(...numbers);
}
`,
    { 'finds the largest': ['largest([3, 9, 4])', '9'], 'of negative numbers': ['largest([-3, -1])', '-1'] },
  ),
  bug(
    'average',
    `
export function average(numbers) {
  const total = numbers.reduce((sum, number) => sum + number, 0);
  return total / numbers.lenght;
}
`,
    { 'of three numbers': ['average([2, 4, 9])', '5'], 'of one': ['average([7])', '7'] },
  ),
  bug(
    'double',
    `
export function doubleAll(numbers) {
  const doubled = numbers.map((number) => number * 2);
}
`,
    { 'doubles each number': ['doubleAll([1, 5])', '[2, 10]'], 'of nothing': ['doubleAll([])', '[]'] },
  ),
  bug(
    'greet',
    `
export function greet(name) {
  return 'Hello, ' + nmae + '!';
}
`,
    { 'greets Ada': ["greet('Ada')", "'Hello, Ada!'"], 'greets Bo': ["greet('Bo')", "'Hello, Bo!'"] },
  ),
  bug(
    'sort',
    `
/** A copy of the numbers, from the smallest to the largest. */
export function ascending(numbers) {
  return [...numbers].sort();
}
`,
    {
      'sorts digits': ['ascending([3, 1, 2])', '[1, 2, 3]'],
      'sorts by value': ['ascending([10, 9, 100])', '[9, 10, 100]'],
    },
  ),
  bug(
    'factorial',
    `
export function factorial(n) {
  if (n === 0) return 0;
  return n * factorial(n - 1);
}
`,
    { 'of zero': ['factorial(0)', '1'], 'of five': ['factorial(5)', '120'] },
  ),
  bug(
    'slug',
    `
export function slug(title) {
  return title.toLowerCase().replace(' ', '-');
}
`,
    {
      'two words': ["slug('Hello World')", "'hello-world'"],
      'three words': ["slug('One Two Three')", "'one-two-three'"],
    },
  ),
  bug(
    'minutes',
    `
export function hoursToMinutes(hours) {
  return hours * 60;
}

export function minutesToSeconds(minutes) {
  return minutes / 60;
}
`,
    { 'two hours': ['hoursToMinutes(2)', '120'], 'three minutes': ['minutesToSeconds(3)', '180'] },
  ),
  bug(
    'range',
    `
/** Whether the value lies from low to high. */
export function inRange(value, low, high) {
  return value >= low || value <= high;
}
`,
    {
      inside: ['inRange(5, 1, 9)', 'true'],
      above: ['inRange(12, 1, 9)', 'false'],
      below: ['inRange(0, 1, 9)', 'false'],
    },
  ),
];
