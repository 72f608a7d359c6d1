// Wireit skips a script whose declared inputs have not changed, and no setting turns that off. Here it finds no earlier run.
const { script } = require('./shared.cjs');

if (/\/(\.bin\/wireit|wireit\/bin\/wireit\.js)$/.test(script)) {
  Object.assign(process.env, { WIREIT_CACHE: 'none', WIREIT_FAILURES: 'continue' });
  const { promises } = require('fs');
  const { readFile } = promises;
  promises.readFile = (file, ...rest) =>
    readFile(/\/\.wireit\/\w+\/fingerprint$/.test(file) ? `${file}.absent` : file, ...rest);
  require('module').syncBuiltinESMExports();
}
