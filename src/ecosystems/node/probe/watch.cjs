// A runner in watch mode never ends, and Vitest 1 and 2 are in it unless CI is set. Here each runs once.
const script = process.argv[1] || '';
const [, runner] = /\/(jest|vitest|mocha|_mocha|ava|react-scripts)(\.m?js|\/scripts\/test\.js)?$/.exec(script) || [];
if (runner) {
  const { argv } = process;
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  // Jest's -w is its number of workers.
  const flag = /jest|react/.test(runner) ? /^--watch(-?[aA]ll)?(=true)?$/ : /^(-w|--watch(=true)?)$/;
  const own = argv.slice(2, end);
  const isValue = (word, at) => /^(true|false)$/.test(word) && flag.test(own[at - 1]);
  const words = own.filter((word, at) => !flag.test(word) && !isValue(word, at));
  if (runner === 'vitest' && /^(watch|dev)$/.test(words[0])) words[0] = 'run';
  if (runner === 'vitest' && !words.some((word) => /^((--)?run|--(no-)?watch(=.*)?)$/.test(word))) words.push('--run');
  if (runner === 'react-scripts' && script.endsWith('test.js')) words.push('--watchAll=false');
  argv.splice(2, end - 2, ...words);
}
