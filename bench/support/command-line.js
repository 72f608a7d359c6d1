// What the benchmarks share as commands: their options, their scratch folder and their tables.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import yargs from 'yargs';
import { BIN } from './agents.js';

/** An option that takes some of `names`, with commas between them. */
export function listOption(describe, names) {
  const coerce = (text) => text.split(',').filter(Boolean);
  return { describe, type: 'string', default: names.join(','), choices: names, coerce };
}

export function readOptions(name, options) {
  return yargs(process.argv.slice(2))
    .scriptName(name)
    .options(options)
    .check(({ rounds }) => (Number.isInteger(rounds) && rounds > 0) || '--rounds takes a whole number above 0.')
    .check(() => fs.existsSync(BIN) || 'There is no build to measure: run `npm run build`.')
    .strict()
    .version(false)
    .parseSync();
}

export function scratchFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'agent-run-bench-')));
  process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const figure = (number) => (number < 100 ? +number.toFixed(1) : Math.round(number)).toLocaleString('en');
export const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);

/** Starts a Markdown table, under a line that says where its figures come from. */
export function printHead(setting, columns) {
  const machine = `${os.availableParallelism()} cores (${os.cpus()[0].model}), load ${os.loadavg()[0].toFixed(1)}`;
  console.log(`Node ${process.versions.node}, ${machine}. ${setting}\n`);
  printRow(columns);
  printRow(columns.map(() => '---'));
}
