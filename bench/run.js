// Measures agent-run beside Gemini CLI, Codex and pi. docs/performance.md has the method.
import path from 'node:path';
import { execa } from 'execa';
import { BIN, OURS, PEERS } from './support/agents.js';
import { figure, listOption, printHead, printRow, readOptions, scratchFolder } from './support/command-line.js';
import { installPeer } from './support/peers.js';
import { REAL_BUGS, realBug, smallBug } from './support/projects.js';
import { ROWS } from './support/rows.js';
import { shapedBug, SHAPES } from './support/shapes.js';

const options = readOptions('npm run bench --', {
  rows: listOption('What to measure', Object.keys(ROWS)),
  rounds: { describe: 'Runs of each agent for each timed row', type: 'number', default: 5 },
  'long-rounds': { describe: 'The same for the slow suite and the builds', type: 'number', default: 1 },
  shapes: listOption('The projects to time beside the small bug', Object.keys(SHAPES)),
  against: listOption(
    'The peers to run; empty for none',
    PEERS.map(({ name }) => name),
  ),
  keep: { describe: 'A folder that keeps the peers and the projects for the next run', type: 'string' },
  isolated: { type: 'boolean', hidden: true },
});

const scratch = scratchFolder();
const keep = path.resolve(options.keep ?? scratch);
const chosen = PEERS.filter(({ name }) => options.against.includes(name));
const agents = [{ ...OURS, bin: BIN }];
for (const peer of chosen) agents.push(await installPeer(peer, path.join(keep, 'peers')));
const real = [];
for (const bug of options.rows.includes('real-bugs') ? REAL_BUGS : [])
  real.push(await realBug(bug, path.join(keep, 'bugs')));
const shapes = [];
for (const id of options.rows.some((row) => row === 'speed' || row === 'instant') ? options.shapes : [])
  shapes.push(await shapedBug(id, path.join(keep, 'shapes')));

process.exitCode = await (options.isolated ? report() : isolate());

/** With everything downloaded, starts again where there is only loopback, so that no agent can reach out or wait on it. */
async function isolate() {
  const namespaces = process.getuid() === 0 ? ['--net'] : ['--net', '--map-root-user'];
  const script = [process.execPath, ...process.argv.slice(1), '--isolated', ...(options.keep ? [] : ['--keep', keep])];
  const inside = ['sh', '-c', 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', 'sh', ...script];
  const ended = await execa('unshare', [...namespaces, ...inside], { stdio: 'inherit', reject: false });
  if (ended.exitCode === undefined) throw ended;
  return ended.exitCode;
}

async function report() {
  const versions = agents.slice(1).map(({ name, version }) => `${name} ${version}.`);
  const names = [OURS, ...chosen].map(({ name }) => name);
  const setting = [
    `Medians of ${options.rounds} rounds, and of ${options.longRounds} for the long ones.`,
    ...versions,
  ].join(' ');
  printHead(setting, ['Measure', ...names, 'Target', 'Result', 'Met']);

  const small = await smallBug(path.join(scratch, 'small'));
  let isMissed = false;
  for (const row of options.rows) {
    for await (const { measure, values, target, result = '', met } of await ROWS[row]({
      agents,
      small,
      real,
      shapes,
      rounds: options.rounds,
      longRounds: options.longRounds,
    })) {
      const cells = names.map((name) => (name in values ? figure(values[name]) : ''));
      printRow([measure, ...cells, target, result, met === undefined ? 'not judged' : met ? 'yes' : 'no']);
      isMissed ||= met === false;
    }
  }
  return Number(isMissed);
}
