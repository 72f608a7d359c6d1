// Times every command, and the Action, on small inputs and on ones ten times larger. docs/performance.md has the method.
import fs from 'node:fs';
import path from 'node:path';
import { githubStandIn } from '../test/support/github-stand-in.js';
import { BIN, geminiEnv, OURS, ROOT } from './support/agents.js';
import { figure, listOption, printHead, printRow, readOptions, scratchFolder } from './support/command-line.js';
import { INPUTS } from './support/inputs.js';
import { measure, median } from './support/measure.js';
import { hunksOf } from './support/mind.js';
import { git, write } from './support/projects.js';
import { standIn } from './support/stand-in.js';

const ACTION = path.join(ROOT, 'src/action/launcher.js');

const options = readOptions('node bench/scale.js', {
  inputs: listOption('What to make larger', Object.keys(INPUTS)),
  rounds: { describe: 'Runs of each command', type: 'number', default: 1 },
});
const scratch = scratchFolder();

printHead(`Medians of ${options.rounds} rounds.`, ['Input', 'Command', 'ms', 'ms at 10x', 'Growth', 'MB', 'MB at 10x']);
for (const name of options.inputs) {
  const input = INPUTS[name];
  const [small, large] = [await timeAll(input, input.size), await timeAll(input, input.size * 10)];
  for (const [index, command] of input.commands.entries()) {
    const [a, b] = [small[index], large[index]];
    const figures = [a.ms, b.ms, b.ms / a.ms, a.megabytes, b.megabytes];
    const cells = figures.map((number) => (Number.isNaN(number) ? 'failed' : figure(number)));
    printRow([`${figure(input.size)} ${name}`, command, ...cells]);
  }
}

async function timeAll(input, size) {
  const home = fs.mkdtempSync(path.join(scratch, 'input-'));
  const at = (name) => path.join(home, name);
  const cwd = at('project');
  const { bug, task, detour = [], line } = await input.make(cwd, size);
  write(home, { 'job.json': JSON.stringify({ workdir: cwd, ...task }), output: '', summary: '' });
  await git(home, 'clone', '--quiet', '--bare', cwd, 'remote.git');

  // It keeps no state, since many tasks and commands share it: the turn is the number of replies in the request.
  const fix = bug.files.map((file) => ({ do: 'edit', path: file.path, hunks: hunksOf(file) }));
  const turns = [...detour, fix];
  const model = await standIn((request) => OURS.calls(turns[request.split('"role":"model"').length - 1] ?? []));
  const github = await githubStandIn(at('remote.git'));
  const env = { ...geminiEnv(model.url), ...github.env };
  const action = (inputs) => ({
    args: [ACTION],
    env: {
      ...env,
      ...Object.fromEntries(Object.entries(inputs).map(([key, value]) => [`INPUT_${key.toUpperCase()}`, value])),
      GITHUB_ACTIONS: 'true',
      GITHUB_WORKSPACE: cwd,
      GITHUB_OUTPUT: at('output'),
      GITHUB_STEP_SUMMARY: at('summary'),
    },
  });
  const cli = (...args) => ({ args: [BIN, ...args], env });
  // `run` comes first, and the others read its results.
  const commands = {
    run: cli(at('job.json'), '--out', at('out')),
    verify: cli('verify', at('job.json'), '--patch', at('out/job/fix.patch'), '--out', at('other')),
    replay: cli('replay', at('out/job/transcript.json'), '--out', at('other')),
    demo: cli('demo', '--out', at('other')),
    init: cli('init'),
    validate: cli('validate', at('job.json')),
    doctor: cli('doctor'),
    explain: cli('explain', '--', line),
    show: cli('show', at(task.tasks ? 'out' : 'out/job/transcript.json')),
    shells: cli('shells', '--out', at('out')),
    report: cli('report', at('out'), '--out', at('other')),
    publish: cli('publish', at('out')),
    'Action run': action({ tasks: at('job.json'), out: at('other') }),
    'Action report': action({ command: 'report', results: at('out'), out: at('other') }),
    'Action publish': action({ command: 'publish', results: at('out') }),
  };

  const results = [];
  for (const name of input.commands) {
    const runs = [];
    while (runs.length < options.rounds) {
      const { args, env } = commands[name];
      runs.push(await measure(args, { cwd, home, env, memory: true }));
      if (name === 'init') await git(cwd, 'clean', '--force', '-d');
    }
    const failed = runs.find((run) => run.exitCode !== 0);
    if (failed) {
      console.error(`${name} failed at size ${size} (exit code ${failed.exitCode}):\n${failed.output.slice(-1000)}`);
      process.exitCode = 1;
    }
    const medianOf = (field) => (failed ? NaN : median(runs.map((run) => run[field])));
    results.push({ ms: medianOf('ms'), megabytes: medianOf('megabytes') });
  }
  model.close();
  github.close();
  fs.rmSync(home, { recursive: true });
  return results;
}
