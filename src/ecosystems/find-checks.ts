// The checks that `init` writes: from a suite's scripts, then its workflows and Makefile, then its configuration.
import type { Check } from '../task/task.ts';
import { callsAt, callsIn, NOT_PORTABLE, runsTests } from './ci.ts';
import type { CheckTool } from './ecosystem.ts';
import type { Project, Suite } from './project.ts';

const CHECK_SCRIPT = /lint|type|tsc|check|format|fmt|prettier|style/;
/** These names are checks whatever tool they run. */
const SURE_SCRIPT = /^(lint|type-?check|check[-:]types|(format|fmt)[-:]check|check[-:]format)$/;
const IS_NO_CHECK = / (--(fix|write|apply|watch|exit-zero|version)|-w)\b/;

export function withChecks(project: Project, suite: Suite, tools: CheckTool[]): Suite {
  const { workdir, scripts = [], provide = () => ({ prefix: '' }) } = suite;
  const [setup, steps] = [new Set(suite.setup), [...suite.steps]];
  const toolOf = (call: string): CheckTool | undefined =>
    IS_NO_CHECK.test(call) ? undefined : tools.find((tool) => tool.call.test(call));
  const checks: Check[] = [];
  const covered = new Set<CheckTool | undefined>();

  /** The call as it runs in a task, once its tool is installed. */
  function started(call: string | undefined): string | undefined {
    const provided: ReturnType<NonNullable<Suite['provide']>> = call ? provide(call.split(' ')[0]!) : undefined;
    if (provided?.setup) setup.add(provided.setup);
    if (provided?.step && !steps.some(({ run }) => run === provided.step!.run)) steps.push(provided.step);
    return provided && provided.prefix + call + (provided.suffix ?? '');
  }
  const fixOf = (call: string): string | undefined => started(toolOf(call)?.fix?.(call));

  /** A script's text, and that of each script that it names, at any depth. */
  function reachedFrom(text: string): string[] {
    const texts = new Set([text]);
    for (const each of texts) {
      for (const other of scripts) if (each.split(' ').slice(1).includes(other.name)) texts.add(other.text);
    }
    return [...texts];
  }

  for (const { name, text, run } of scripts) {
    const calls = callsIn(text);
    const isOfTools = CHECK_SCRIPT.test(name) && calls.length > 0 && calls.every(toolOf);
    // A script that only runs other checks would hide all but the first red one.
    const isUmbrella = calls.every((call) =>
      scripts.some((other) => call.endsWith(` ${other.name}`) && callsIn(other.text).every(toolOf)),
    );
    if (
      !isOfTools &&
      (!SURE_SCRIPT.test(name) || reachedFrom(text).some((each) => IS_NO_CHECK.test(each)) || isUmbrella)
    )
      continue;
    // A tool that leaves a fault unmended fails, and must not keep the next from running.
    const fixes = calls.flatMap((call) => fixOf(call) ?? []).join(' || true; ');
    checks.push({ run, fix: scripts.find((other) => other.name === `${name}:fix`)?.run ?? (fixes || undefined) });
    for (const call of calls) covered.add(toolOf(call));
  }

  const inCi = callsAt(project.ci, workdir, /./).map(({ text }) => text);
  const written = [...inCi, ...(suite.calls ?? []), ...callsIn(project.read(workdir, 'Makefile'))];
  for (const tool of tools.filter((each) => !covered.has(each))) {
    const call =
      written.find((each) => toolOf(each) === tool && !NOT_PORTABLE.test(each)) ?? usualCall(project, workdir, tool);
    const run = call && started(call);
    if (run) checks.push({ run, fix: fixOf(call) });
  }
  return { ...suite, checks, setup: [...setup], steps };
}

/** A tool that is configured, but that the project's CI does not run, has most likely been red for long. */
function usualCall(project: Project, workdir: string, tool: CheckTool): string | undefined {
  const call = tool.configured?.(project, workdir) || undefined;
  if (!call || !project.ci.some(runsTests)) return call;
  // pre-commit runs its hooks apart from the project's dependencies, so a type checker sees other code there.
  const hooks = tool.fix ? project.read('.', '.pre-commit-config.yaml').match(/(?<=id: ).*/g) : [];
  const runners = [...project.ci.flatMap(({ actions }) => actions), ...(hooks ?? [])];
  return runners.some((name) => name.includes(call.split(' ')[0]!)) ? call : undefined;
}
