// Turborepo kills the other packages' tests at the first failure, which would leave each run with different results.
// The sandbox's variables turn its cache and its strict environment off, but flags would overrule them.
const { existsSync, readFileSync } = require('fs');
const { script } = require('./shared.cjs');

const { argv } = process;
const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
const OVERRULES = /^--(force|cache|no-cache|remote-only|remote-cache-read-only|env-mode|continue)(=|$)/;
const isValue = (word) => /^(true|false|strict|loose|infer|((local|remote):r?w?,?)+)$/.test(word);

if (/\/(\.bin|turbo\/bin)\/turbo$/.test(script)) {
  const own = argv.slice(2, end);
  const kept = own.filter((word, at) => !OVERRULES.test(word) && !(OVERRULES.test(own[at - 1]) && isValue(word)));
  const continues = own.find((word) => /^--continue(?!=(never|false))/.test(word)) || '--continue';
  const tasks = ['turbo.json', 'turbo.jsonc']
    .map((file) => (existsSync(file) ? readFileSync(file, 'utf8') : ''))
    .join();
  const isTask = (word) => /^(run$|test)/.test(word) || tasks.includes(`"${word}":`);
  const runsTests = own.some(isTask) && !/^(prune|query|ls|gen|watch)/.test(own[0]);
  if (runsTests || kept.length < own.length) argv.splice(2, own.length, ...kept, continues);
}
