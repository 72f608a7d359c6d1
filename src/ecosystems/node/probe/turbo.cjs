// Turborepo kills the other packages' tests at the first failure, which would leave each run with different results.
// The sandbox's variables turn its cache and its strict environment off, but flags would overrule them.
const { script } = require('./shared.cjs');

const { argv } = process;
const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
const OVERRULES = /^--(force|cache|no-cache|remote-only|remote-cache-read-only|env-mode|continue)(=|$)/;
const isValue = (word) => /^(true|false|strict|loose|infer|((local|remote):r?w?,?)+)$/.test(word);

if (/\/(\.bin|turbo\/bin)\/turbo$/.test(script)) {
  const own = argv.slice(2, end);
  const kept = own.filter((word, at) => !OVERRULES.test(word) && !(OVERRULES.test(own[at - 1]) && isValue(word)));
  const continues = own.find((word) => /^--continue(?!=(never|false))/.test(word)) || '--continue';
  const runsTests = own.some((word) => /^(run$|test)/.test(word)) && !/^(prune|query|ls|gen)/.test(own[0]);
  if (runsTests || kept.length < own.length) argv.splice(2, own.length, ...kept, continues);
}
