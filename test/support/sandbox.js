// Opens real trees and sandboxes on throwaway projects, with no model and no runner.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { findCommand } from '../../src/sandbox/install.ts';
import { runCommand } from '../../src/sandbox/run-command.ts';
import { HOSTING } from '../../src/ecosystems/registry.ts';
import { createSandboxes } from '../../src/sandbox/sandboxes.ts';
import { Site } from '../../src/sandbox/site.ts';
import { resolveTask } from '../../src/task/load.ts';
import { treeNow } from './tree.js';
import * as harness from './harness.js';

export const { repository, until, write } = harness;
export const CANARY = 'canary-41f0c7d2e9ab';

export const folder = (files = {}) => write(harness.folder(), files);
export const git = (cwd, ...args) => harness.git(cwd, '-c', 'protocol.file.allow=always', ...args);

/** `fields` are those of a task file; `hide` is relative to `dir`. */
export async function treeOf(dir, { env: more, hide = [], fields } = {}) {
  const env = { PATH: process.env.PATH, HOME: folder(), TMPDIR: folder(), ...more };
  const task = await resolveTask({ workdir: dir, test: 'true', ...fields }, { cwd: dir, env, flags: {} });
  const hidden = hide.map((name) => path.resolve(dir, name));
  return { task, env, hidden, tree: await treeNow(task, { hide: hidden, env }) };
}

export async function sandboxesOf(t, dir, options) {
  const { task, tree, env, hidden } = await treeOf(dir, options);
  const site = new Site(task, tree, env, hidden, HOSTING);
  const sandboxes = createSandboxes(task, tree, env, site);
  t.after(() => site.dispose());
  return { ...sandboxes, dispose: () => site.dispose() };
}

export const sandboxOf = async (t, dir, options) => (await sandboxesOf(t, dir, options)).open();

/** The output of a command that must succeed. */
export async function sh(sandbox, command, options) {
  const { code, output } = await runCommand(sandbox, command, options);
  assert.equal(code, 0, `${command}\n${output}`);
  return output.trim();
}

export const touched = async (sandbox) => [...(await sandbox.touched()).keys()].sort();

/** A PATH on which the real command fails when any argument matches the shell pattern. */
export function pathRefusing(patterns) {
  const scripts = Object.entries(patterns).map(([name, pattern]) => [
    name,
    `#!/bin/sh\nfor word; do case "$word" in ${pattern}) echo "${name}: refused $word" >&2; exit 1;; esac; done\nexec ${findCommand(name, process.env)} "$@"\n`,
  ]);
  return `${folder(Object.fromEntries(scripts))}:${process.env.PATH}`;
}

/** A harmless sleep that can be told from any other, and whether one is running. */
export function sleeper() {
  const command = `sleep 40.${process.pid}${Math.floor(Math.random() * 1e6)}`;
  return { command, alive: () => spawnSync('pgrep', ['-fx', command]).status === 0 };
}
