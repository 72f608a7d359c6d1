// The measures. Each takes `{ agents, small, real, shapes, rounds, longRounds }`, with agent-run first among the agents, and gives rows of
// `{ measure, values (by agent), target, result, met }`. `met` is undefined when a peer that it needs was not run.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { BIN, PEERS, ROOT } from './agents.js';
import { attempt, bareRun } from './attempt.js';
import { measure, median } from './measure.js';
import { SHAPES } from './shapes.js';

const MEGABYTE = 2 ** 20;

/** Runs each contender on each input in turn, a different one going first each time. Gives their results by name. */
async function interleave(contenders, inputs, run) {
  const results = Object.fromEntries(contenders.map(({ name }) => [name, []]));
  for (const [turn, input] of inputs.entries()) {
    for (const offset of contenders.keys()) {
      const contender = contenders[(turn + offset) % contenders.length];
      results[contender.name].push(await run(contender, input));
    }
  }
  return results;
}

const ratio = (value) => (Number.isFinite(value) ? `${value.toFixed(2)}x` : '');
const times = (count) => Array.from({ length: count });
const medians = (results, of) =>
  Object.fromEntries(Object.entries(results).map(([name, runs]) => [name, median(runs.map(of))]));
const peersIn = ({ 'agent-run': _, ...peers }) => Object.values(peers);
/** A miss against some peers is a miss, but a target is met only against all that it names. */
const verdict = (holds, isComplete) => (holds && !isComplete ? undefined : holds);

const roundsOf = ({ isLong }, { rounds, longRounds }) => times(isLong ? longRounds : rounds);

async function* speed(setting) {
  const { agents, small, shapes } = setting;
  const isComplete = agents.length > PEERS.length;
  const leads = [];
  for (const bug of [{ ...small, title: 'A small bug' }, ...shapes]) {
    const results = await interleave(agents, roundsOf(bug, setting), (agent) => attempt(agent, bug, { latency: 2000 }));
    const values = medians(results, (run) => run.ms / 1000);
    const lead = Math.min(...peersIn(values)) / values['agent-run'];
    leads.push(lead);
    const measure = `${bug.title}, s`;
    yield { measure, values, target: '1x the fastest', result: ratio(lead), met: verdict(lead >= 1, isComplete) };
    if (bug.id !== small.id || !values.gemini) continue;
    const overGemini = values.gemini / values['agent-run'];
    yield { measure: '', values: {}, target: '2.2x gemini', result: ratio(overGemini), met: overGemini >= 2.2 };
  }
  const mean = leads.reduce((product, lead) => product * lead) ** (1 / leads.length);
  const met = isComplete && shapes.length === Object.keys(SHAPES).length ? mean >= 2 : undefined;
  yield { measure: 'Geometric mean', values: {}, target: '2x the fastest', result: ratio(mean), met };
}

/** What a repair costs beyond one run of the command, when the model costs nothing. */
async function instant(setting) {
  const rows = [];
  const contenders = [setting.agents[0], { name: 'bare' }];
  for (const bug of setting.shapes.filter(({ isLong }) => isLong)) {
    const run = async (agent) => (agent.launch ? (await attempt(agent, bug)).ms : bareRun(bug));
    const values = medians(await interleave(contenders, roundsOf(bug, setting), run), (ms) => ms / 1000);
    const runs = values['agent-run'] / values.bare;
    const result = `${runs.toFixed(2)} runs of ${values.bare.toFixed(1)} s`;
    rows.push({
      measure: `${bug.title} with an instant model, s`,
      values,
      target: '1.5 runs',
      result,
      met: runs <= 1.5,
    });
  }
  return rows;
}

async function realBugs({ agents, real }) {
  const results = await interleave(agents, real, attempt);
  const requests = medians(results, (run) => run.requests);
  const inOne = results['agent-run'].filter((run) => run.repairSizes.length === 1).length;
  const bytes = medians(results, (run) => run.bytes / 1024);
  const shares = real.map((_, index) => {
    const sent = Object.fromEntries(agents.map(({ name }) => [name, results[name][index].bytes]));
    return sent['agent-run'] / Math.min(...peersIn(sent));
  });
  const share = bytes['agent-run'] / Math.min(...peersIn(bytes));
  return [
    {
      measure: 'Requests per fix, real bugs',
      values: requests,
      target: 'one and its review',
      result: `${inOne} of ${real.length} in one`,
      met: requests['agent-run'] <= 2,
    },
    {
      measure: 'KB sent per fix, real bugs',
      values: bytes,
      target: "a third of the leanest peer's",
      result: agents.length > 1 ? `${share.toFixed(2)}; ${Math.max(...shares).toFixed(2)} on the worst bug` : '',
      met: verdict(share <= 1 / 3, agents.length > PEERS.length),
    },
  ];
}

async function memory({ agents, small, rounds }) {
  const results = await interleave(agents, times(rounds), (agent) => attempt(agent, small, { memory: true }));
  const values = medians(results, (run) => run.megabytes);
  const share = values['agent-run'] / Math.min(...peersIn(values));
  const measure = 'Peak memory, MB';
  const result = agents.length > 1 ? `${share.toFixed(2)} of the leanest` : '';
  return [
    { measure, values, target: 'below every peer', result, met: verdict(share < 1, agents.length > PEERS.length) },
  ];
}

async function start({ rounds }) {
  const flags = ['--help', '--version'];
  const commands = [{ name: 'bare', args: ['-e', ''] }, ...flags.map((name) => ({ name, args: [BIN, name] }))];
  const results = await interleave(commands, times(rounds * 4), ({ args }) => measure(args, { home: os.tmpdir() }));
  const ms = medians(results, (run) => run.ms);
  return flags.map((flag) => ({
    measure: `${flag}, ms over bare node`,
    values: { 'agent-run': ms[flag] - ms.bare },
    target: '70',
    result: `bare node takes ${Math.round(ms.bare)}`,
    met: ms[flag] - ms.bare <= 70 && results[flag].every((run) => run.exitCode === 0),
  }));
}

async function size({ agents }) {
  const { stdout } = await execa({ cwd: ROOT })`npm pack --dry-run --json --ignore-scripts --offline`;
  const values = { 'agent-run': JSON.parse(stdout)[0].unpackedSize / MEGABYTE };
  for (const { name, folder } of agents.slice(1))
    values[name] = parseInt((await execa`du -sb ${folder}`).stdout) / MEGABYTE;
  const needs = Object.keys(JSON.parse(fs.readFileSync(path.join(ROOT, 'package.json'), 'utf8')).dependencies ?? {});
  const met = values['agent-run'] < 10 && needs.length === 0;
  return [
    {
      measure: 'Installed size, MB',
      values,
      target: '10, no dependencies',
      result: `${needs.length} dependencies`,
      met,
    },
  ];
}

export const ROWS = {
  speed,
  instant,
  'real-bugs': realBugs,
  memory,
  start,
  size,
};
