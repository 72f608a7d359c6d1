import yargs from 'yargs';
import { UsageError } from '../task/errors.ts';
import { VERSION } from './flags.ts';
import * as shared from './options.ts';
import { repeated, text, toggle } from './options.ts';

const LISTS = new Set(['_', '--', 'tasks', 'results', 'allow', 'deny']);

/** Runs the command that the arguments name, loading only its code. Resolves with the exit code. */
export async function dispatch(args: string[]): Promise<number> {
  let exitCode = 0;
  const exitWith = async (code: Promise<number>): Promise<void> => void (exitCode = await code);
  const required = (describe: string) => ({ type: 'string', demandOption: true, describe }) as const;

  await yargs(args)
    .scriptName('agent-run')
    .detectLocale(false)
    .parserConfiguration({ 'populate--': true, 'parse-positional-numbers': false, 'dot-notation': false })
    .usage(
      'Repairs failing tests with an LLM, and proves the fix.\n\n  $0 tasks/fix-tests.yaml\n  $0 --test "npm test"',
    )
    .command(
      ['run [tasks..]', '$0'],
      'Run tasks',
      (command) => command.positional('tasks', shared.TASKS).options(shared.RUN),
      async (flags) => exitWith((await import('./commands/run.ts')).run(flags)),
    )
    .command(
      'demo',
      'Repair a bundled project from a recording, with no key',
      (command) => command.options({ ...shared.OUTPUT, ...shared.SANDBOX }),
      async (flags) => exitWith((await import('./commands/demo.ts')).demo(flags)),
    )
    .command(
      'init',
      'Write a task file and a nightly workflow for this project',
      (command) =>
        command.options({
          schedule: text('When the workflow runs, as a cron line'),
          action: text('The Action, as owner/repo@ref'),
        }),
      async (flags) => exitWith((await import('./commands/init.ts')).init(flags)),
    )
    .command(
      'validate [tasks..]',
      'Check task files',
      (command) =>
        command.positional('tasks', shared.TASKS).options({ ...shared.TASK_OVERRIDES, ...shared.JSON_OUTPUT }),
      async (flags) => exitWith((await import('./commands/validate.ts')).validate(flags)),
    )
    .command(
      'doctor',
      'Check the key, git and the sandbox',
      (command) => command.options({ install: toggle('Set the sandbox up') }),
      async (flags) => exitWith((await import('./commands/doctor.ts')).doctor(flags)),
    )
    .command(
      'explain [command]',
      'Show what the rules decide about a shell command',
      (command) =>
        command.positional('command', { type: 'string', describe: 'The command, in quotes, after --' }).options({
          task: text('A task file whose rules to use'),
          test: text("The task's test command"),
          allow: repeated('An allow rule'),
          deny: repeated('A deny rule'),
          ...shared.MODE,
          ...shared.JSON_OUTPUT,
        }),
      async (flags) => {
        const command = flags.command ?? (flags['--'] as string[] | undefined)?.join(' ');
        if (command === undefined) throw new UsageError('Name a command, as in: agent-run explain -- "git status"');
        return exitWith((await import('./commands/explain.ts')).explain({ ...flags, command }));
      },
    )
    .command(
      'verify [tasks..]',
      "Judge anyone's patch, with no key",
      (command) =>
        command.positional('tasks', shared.TASKS).options({
          patch: required('The patch, as `git diff` writes it'),
          ...shared.TASK_OVERRIDES,
          ...shared.OUTPUT,
          ...shared.APPLY,
        }),
      async (flags) => exitWith((await import('./commands/verify.ts')).verify(flags)),
    )
    .command(
      'show [path]',
      'Read a transcript or a results folder',
      (command) =>
        command
          .positional('path', { type: 'string', describe: 'transcript.json, events.jsonl or a results folder' })
          .options({ denied: toggle('Only the denied calls'), full: toggle('Every message and output, whole') }),
      async (flags) => exitWith((await import('./commands/show.ts')).show(flags)),
    )
    .command(
      'replay <transcript>',
      'Run a task again on its recorded replies, with no key',
      (command) =>
        command.positional('transcript', required('transcript.json or events.jsonl')).options({
          trust: toggle(
            "Also take the transcript's sandbox, network, setup, MCP servers, and passed variables and files",
          ),
          ...shared.MODE,
          ...shared.SANDBOX,
          ...shared.OUTPUT,
        }),
      async (flags) => exitWith((await import('./commands/replay.ts')).replay(flags)),
    )
    .command(
      'report <results..>',
      'Merge results folders, and rebuild every report',
      (command) =>
        command.positional('results', { ...required('Results folders'), array: true }).options(shared.OUTPUT),
      async (flags) => exitWith((await import('./commands/report.ts')).report(flags)),
    )
    .command(
      'publish <results>',
      'Open or update pull requests for verified fixes',
      (command) =>
        command.positional('results', required('A results folder')).options({
          repo: text('The repository, as owner/name'),
          base: text('The branch that pull requests go into'),
          remote: text('The git remote, by name or URL'),
          'dry-run': toggle('Say what would be done, and do nothing'),
          ...shared.JSON_OUTPUT,
        }),
      async (flags) => exitWith((await import('./commands/publish.ts')).publish(flags)),
    )
    .command(
      'shells [action] [pid]',
      "List, read or stop a running task's background processes",
      (command) =>
        command
          .positional('action', { choices: ['list', 'log', 'stop'] as const, default: 'list' as const })
          .positional('pid', { type: 'number', describe: 'As `shells list` shows it' })
          .options({
            task: text("The task's name"),
            out: shared.OUTPUT.out,
            lines: { type: 'number', describe: 'How much of the log' },
          }),
      async (flags) => exitWith((await import('./commands/shells.ts')).shells(flags)),
    )
    .middleware((flags) => {
      // Of a flag that is given twice, the last counts.
      for (const [name, value] of Object.entries(flags))
        if (Array.isArray(value) && !LISTS.has(name)) flags[name] = value.at(-1);
    })
    .strict()
    .version(VERSION)
    .alias('help', 'h')
    .wrap(Math.min(110, process.stdout.columns || 110))
    .exitProcess(false)
    .fail((message, error: Error | undefined) => {
      throw error && error.name !== 'YError' ? error : new UsageError(`${message}. See agent-run --help.`);
    })
    .parseAsync();
  return exitCode;
}
