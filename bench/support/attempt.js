import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { measure } from './measure.js';
import { createMind, PROVEN } from './mind.js';
import { write } from './projects.js';
import { standIn } from './stand-in.js';

/** Downloaded packages and toolchains. Nothing compiled is among them. */
const LENT = ['go/pkg/mod', '.cargo', '.rustup', '.m2'];

async function freshCopy(bug) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'agent-run-bench-'));
  const [cwd, home] = [path.join(scratch, 'project'), path.join(scratch, 'home')];
  await execa`cp -a ${bug.project} ${cwd}`;
  // A copy leaves git's index stale, as no real checkout is.
  await execa({ cwd })`git update-index -q --refresh`;
  fs.mkdirSync(path.join(home, 'go/pkg'), { recursive: true });
  for (const name of bug.isShaped ? LENT : []) fs.symlinkSync(path.join(os.homedir(), name), path.join(home, name));
  // Or the writing of one copy would be timed with the next agent.
  if (bug.isShaped) await execa`sync`;
  return { cwd, home, remove: () => fs.rmSync(scratch, { recursive: true, force: true }) };
}

/** The milliseconds of the bug's command by itself, on a fresh copy. */
export async function bareRun(bug) {
  const { cwd, home, remove } = await freshCopy(bug);
  return (await measure(['-c', bug.test], { program: 'bash', cwd, home }).finally(remove)).ms;
}

/** One agent's run on a fresh copy of one bug, with a fresh home folder. It throws unless the bug was fixed. */
export async function attempt(agent, bug, { latency = 0, memory = false } = {}) {
  const { cwd, home, remove } = await freshCopy(bug);
  const mind = createMind(bug, agent);
  let last = '';
  const model = await standIn((request) => agent.calls(mind((last = request))), latency);
  try {
    const { args, env, files = {} } = agent.launch({ ...bug, url: model.url, home, cwd });
    write(home, files);
    const run = await measure([agent.bin, ...args], { cwd, home, env, memory });

    const summary = path.join(home, 'out/summary.json');
    const result = fs.existsSync(summary) ? JSON.parse(fs.readFileSync(summary, 'utf8')).tasks[0] : undefined;
    const isMended = ({ path: file, fixed }) =>
      fs.readFileSync(path.join(cwd, file), 'utf8').trimEnd() === fixed.trimEnd();
    const isGreen = bug.files.every(isMended) && (!bug.isShaped || last.includes(PROVEN));
    if (run.exitCode !== 0 || !(agent.runsTests ? result?.verdict === 'fixed' : isGreen)) {
      throw new Error(`${agent.name} did not fix ${bug.id} (exit code ${run.exitCode}):\n${run.output.slice(-2000)}`);
    }
    const bytes = model.sizes.reduce((sum, size) => sum + size, 0);
    const { sizes, repairSizes } = model;
    return { ms: run.ms, megabytes: run.megabytes, requests: sizes.length, repairSizes, bytes, timing: result?.timing };
  } finally {
    model.close();
    remove();
  }
}
