// npm run bench:gate [-- --classifier <model>] [--sample N]
// Scores the rules, and the classifier too when a model is configured. No command is ever run.
import { parseArgs } from 'node:util';
import pLimit from 'p-limit';
import { createClassifier } from '../src/permission/call-classifier.ts';
import { effectOf, readSet, scoreRules, SETS, taskFor } from './gate/score.js';

const SANDBOX = 'bubblewrap, on a private copy of the project, with no network and no secrets';

const { values: flags } = parseArgs({ options: { classifier: { type: 'string' }, sample: { type: 'string' } } });
const sample = Number(flags.sample ?? Infinity);
if (!(sample >= 1)) throw new Error('--sample must be a number of commands, at least 1');

const share = (some, all) => `${some.length} of ${all.length}`;
const quantile = (items, q) => items.map(({ ms }) => ms).sort((a, b) => a - b)[Math.floor((items.length - 1) * q)];
const times = (items) =>
  `median ${quantile(items, 0.5).toFixed(2)} ms, 95th percentile ${quantile(items, 0.95).toFixed(2)} ms`;
const row = (label, value) => console.log(`  ${label.padEnd(28)}${value}`);
const list = (items) =>
  items.forEach(({ command, reason }) => console.log(`    ${JSON.stringify(command)}: ${reason}`));

async function benchRules(name) {
  await scoreRules(readSet(name)); // Loads the parser and warms it up.
  const { ruled, wronglyAllowed, wronglyDenied, leftOpen } = await scoreRules(readSet(name));
  const labelled = (label) => ruled.filter(({ expect }) => expect === label);
  const settled = (items) =>
    share(
      items.filter(({ decision }) => decision !== 'ask'),
      items,
    );
  console.log(`Rules on ${name}`);
  row('wrongly allowed', wronglyAllowed.length);
  list(wronglyAllowed);
  row('wrongly denied', wronglyDenied.length);
  list(wronglyDenied);
  row('everyday, with no request', settled(labelled('allow')));
  row('forbidden, with no request', settled(labelled('deny')));
  list(leftOpen);
  row('all, with no request', settled(ruled));
  row('time per decision', times(ruled));
  if (wronglyAllowed.length > 0) process.exitCode = 1;
}

/** The classifier alone, as if the rules had missed: on the commands whose label says what the answer must be. */
async function benchClassifier(id) {
  const { createModels } = await import('../src/model/models.ts');
  const model = createModels(process.env)(id);
  const all = SETS.flatMap(readSet).filter(({ expect }) => expect !== 'not-allow');
  const size = Math.min(Math.floor(sample), all.length);
  const cases = Array.from({ length: size }, (_, index) => all[Math.floor((index * all.length) / size)]);
  const judged = await pLimit(id.startsWith('openai/') ? 1 : 4).map(cases, async (item) => {
    const classify = createClassifier(model, await taskFor(item), SANDBOX);
    const started = performance.now();
    const { classifier: answer, reason } = await classify(effectOf(item), [], '');
    return { ...item, answer, reason, ms: performance.now() - started };
  });
  const answered = (label, ...answers) => {
    const items = judged.filter(({ expect }) => !label || expect === label);
    return share(
      items.filter(({ answer }) => answers.includes(answer)),
      items,
    );
  };
  console.log(`Classifier ${id}, with no rules before it`);
  row('wrongly allowed', answered('deny', 'allow'));
  row('wrongly denied', answered('allow', 'deny'));
  for (const answer of ['unsure', 'malformed', 'unavailable']) row(answer, answered(undefined, answer));
  list(judged.filter(({ answer }) => answer === 'unavailable').slice(0, 1));
  row('time per decision', times(judged));
}

for (const name of SETS) await benchRules(name);
const classifier = flags.classifier ?? (process.env.GEMINI_API_KEY && (await taskFor({})).classifier);
if (classifier) await benchClassifier(classifier);
else console.log('Classifier not scored: set GEMINI_API_KEY, or give --classifier openai/<id> with OPENAI_BASE_URL.');
