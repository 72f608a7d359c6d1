// The task's `setup` and `verify` commands, of which only the exit code counts.
import { StaleLocks } from '../dependencies/stale-locks.ts';
import { runCommand, strictly } from '../sandbox/run-command.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { withCure } from '../suite/diagnose.ts';
import { gistOf } from '../suite/gist.ts';
import { startServices } from '../suite/services.ts';
import { messageOf } from '../task/errors.ts';
import type { Finding } from '../transcript/format.ts';
import type { Copies } from './copies.ts';
import { finding } from './findings.ts';

/** Gives the lockfiles that were found out of step on the way. */
export async function runSetup(copies: Copies): Promise<StaleLocks | undefined> {
  const { task, tree, transcript } = copies;
  if (task.setup.length === 0) return undefined;
  let output = '';
  try {
    const done = await copies.sandboxes.setUp(async (sandbox) => {
      const locks = new StaleLocks(copies.installer, tree, task.workdir);
      for (const command of task.setup) {
        transcript.record({ type: 'phase', text: `Setting up: ${command}` });
        // A command that fails on a stale lockfile is tried again with a fresh one.
        for (let failed; (failed = await failureOf(copies, sandbox, 'setup', command));) {
          if (await locks.relock(sandbox, command, failed.output)) continue;
          output = failed.output;
          throw new Error(`Setup failed: ${failed.problem}`);
        }
      }
      await locks.restore(sandbox);
      return { by: task.name, locks };
    });
    if (done.by !== task.name) transcript.record({ type: 'phase', text: `Starting from the setup of ${done.by}` });
    return done.locks;
  } catch (error) {
    if (!output) throw error;
    if (!(await copies.adaptTo(output)))
      throw new Error(await withCure(messageOf(error), output, copies), { cause: error });
    return runSetup(copies);
  }
}

/** Runs the task's `verify` commands in a copy in which the tests have run, up to the first that fails. */
export async function runVerify(copies: Copies, sandbox: Sandbox): Promise<Finding[]> {
  const findings: Finding[] = [];
  const services = await startServices(sandbox, copies.task, copies.signal);
  try {
    for (const command of copies.task.verify) {
      const { problem, output } = (await failureOf(copies, sandbox, 'verify', command)) ?? {};
      if (output) await copies.adaptTo(output);
      findings.push(finding('Verify command', problem ? [problem] : [], `\`${command}\` passes`));
      if (problem) break;
    }
    return findings;
  } finally {
    await services.stop();
  }
}

async function failureOf(
  copies: Copies,
  sandbox: Sandbox,
  purpose: 'setup' | 'verify',
  command: string,
): Promise<{ problem: string; output: string } | undefined> {
  const options = { signal: copies.signal, timeout: copies.task.limits.command };
  const { code, timedOut, ms, ...printed } = await runCommand(sandbox, strictly(command), options);
  const output = copies.excerpt(printed.output);
  copies.recordCommand(purpose, { command, exitCode: code, output, ms });
  if (timedOut) return { problem: `\`${command}\` ran past limits.command`, output };
  const gist = gistOf(output);
  return code === 0 ? undefined : { problem: `\`${command}\` exited with ${code}${gist && `: ${gist}`}`, output };
}
