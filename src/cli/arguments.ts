import yargs from 'yargs';
import { DEFAULT_SCHEDULE } from '../github/schedule.ts';
import { quote } from '../sandbox/quote.ts';
import { UsageError } from '../task/errors.ts';
import { DEFAULT_OUT, VERSION } from './flags.ts';
import * as shared from './options.ts';
import { repeated, text, toggle } from './options.ts';

// The published types are a version behind.
declare module 'yargs' {
  interface Argv<T> {
    usageConfiguration(settings: { 'hide-types': boolean }): Argv<T>;
  }
}

const LISTS = new Set(['_', '--', 'tasks', 'results', 'command', 'allow', 'deny', 'check', 'failed']);

const USAGE = `Repairs failing tests with an LLM, and proves the fix. The default model's key is GEMINI_API_KEY.

$0 --test "npm test"   Repair this project, and leave the patch in ${DEFAULT_OUT}/
$0 agent-run.yaml      The same from a task file, which \`$0 init\` writes`;

const EXIT_CODES = 'Exit codes: 0 passed, fixed or flaky; 1 not wholly fixed; 2 a bad task file or flag; 3 an error.';

/** The parser's own wording, and ours. */
const REWORDED: [RegExp, string][] = [
  [/^Not enough arguments following: (.*)/, '--$1 needs a value'],
  [/^Missing required argument: (.*)/, '--$1 is required'],
  [/^Not enough non-option arguments.*/, 'A path is missing'],
  // It names `--some-flag` twice, once as someFlag.
  [/^(Unknown argument)s(: [\w-]+-\w+), [a-z]+[A-Z]\w*$/, '$1$2'],
];

/** One argument of `explain` is a line of bash. Several are words, from which the user's shell took the quotes. */
const quoteAgain = (word: string): string =>
  word.replace(/^(\w+=)?(.*)/s, (_, name: string = '', rest: string) => name + quote(rest));

/** Loads only its own code, and resolves with the exit code. */
type Command = () => Promise<number>;

/** The command that the arguments name. Throws a UsageError when they name none. */
export async function parseCommand(args: string[]): Promise<Command> {
  // Help and the version are printed while parsing, which leaves nothing to do.
  let chosen: Command = () => Promise.resolve(0);
  const choose = (command: Command): void => void (chosen = command);
  const required = (describe: string) => ({ type: 'string', demandOption: true, describe }) as const;

  await yargs(args)
    .scriptName('agent-run')
    .detectLocale(false)
    .parserConfiguration({ 'populate--': true, 'parse-positional-numbers': false, 'dot-notation': false })
    .usage(USAGE)
    .usageConfiguration({ 'hide-types': true })
    .command(
      ['run [tasks..]', '$0'],
      'Run tasks',
      (command) => command.positional('tasks', shared.TASKS).options(shared.RUN).epilogue(EXIT_CODES),
      (flags) => choose(async () => (await import('./commands/run.ts')).run(flags)),
    )
    .command(
      'demo',
      'Repair a bundled project from a recording, with no key',
      (command) => command.options({ ...shared.OUTPUT, ...shared.SANDBOX }),
      (flags) => choose(async () => (await import('./commands/demo.ts')).demo(flags)),
    )
    .command(
      'init',
      'Write a task file, and workflows for the night and for pull requests',
      (command) =>
        command.options({
          schedule: text(`When the nightly workflow runs, as a cron line in UTC (default: "${DEFAULT_SCHEDULE}")`),
          try: toggle('Also run the task file with no model, and report what it found'),
          flaky: toggle('Also write a task and a workflow that look for flaky tests once a week'),
          action: text('Where the workflows get agent-run, as owner/repo@ref'),
        }),
      (flags) => choose(async () => (await import('./commands/init.ts')).init(flags)),
    )
    .command(
      'validate [tasks..]',
      'Check task files',
      (command) =>
        command.positional('tasks', shared.TASKS).options({ ...shared.TASK_OVERRIDES, ...shared.JSON_OUTPUT }),
      (flags) => choose(async () => (await import('./commands/validate.ts')).validate(flags)),
    )
    .command(
      'doctor [tasks..]',
      'Check the key, git, the sandbox and the models',
      (command) =>
        command.positional('tasks', shared.TASKS).options({
          install: toggle('Set the sandbox up'),
          live: toggle('Send each model one tiny request of each kind'),
          model: shared.TASK_OVERRIDES.model,
        }),
      (flags) => choose(async () => (await import('./commands/doctor.ts')).doctor(flags)),
    )
    .command(
      'explain [command..]',
      'Show what the rules decide about a shell command',
      (command) =>
        command.positional('command', { ...shared.WORDS, describe: 'The command, in quotes, after --' }).options({
          task: text('A task file whose rules to use'),
          test: text("The task's test command"),
          allow: repeated('An allow rule'),
          deny: repeated('A deny rule'),
          ...shared.MODE,
          ...shared.JSON_OUTPUT,
        }),
      (flags) => {
        const words = [...(flags.command ?? []), ...((flags['--'] as string[] | undefined) ?? [])];
        if (words.length === 0) throw new UsageError('Name a command, as in: agent-run explain -- "git status"');
        const command = words.length > 1 ? words.map(quoteAgain).join(' ') : words[0]!;
        choose(async () => (await import('./commands/explain.ts')).explain({ ...flags, command }));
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
      (flags) => choose(async () => (await import('./commands/verify.ts')).verify(flags)),
    )
    .command(
      'show [path]',
      'Read a transcript or a results folder',
      (command) =>
        command
          .positional('path', {
            type: 'string',
            describe: `transcript.json, events.jsonl or a folder of results (default: ${DEFAULT_OUT})`,
          })
          .options({ denied: toggle('Only the denied calls'), full: toggle('Every message and output, whole') }),
      (flags) => choose(async () => (await import('./commands/show.ts')).show(flags)),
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
      (flags) => choose(async () => (await import('./commands/replay.ts')).replay(flags)),
    )
    .command(
      'report <results..>',
      'Merge results folders, and rebuild every report',
      (command) =>
        command.positional('results', { ...required('Results folders'), array: true }).options(shared.OUTPUT),
      (flags) => choose(async () => (await import('./commands/report.ts')).report(flags)),
    )
    .command(
      'publish <results>',
      'Offer verified patches on GitHub: as pull requests, or on one',
      (command) =>
        command.positional('results', required('A results folder')).options({
          repo: text('The repository, as owner/name'),
          base: text('The branch that pull requests go into'),
          remote: text('The git remote, by name or URL'),
          'pull-request': text('Offer the result on the pull request with this number, and open none'),
          push: toggle("Also commit `fixed` patches to that pull request's branch"),
          'dry-run': toggle('Say what would be done, and do nothing'),
          ...shared.JSON_OUTPUT,
        }),
      (flags) => choose(async () => (await import('./commands/publish.ts')).publish(flags)),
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
      (flags) => choose(async () => (await import('./commands/shells.ts')).shells(flags)),
    )
    .middleware((flags) => {
      if (flags['--'] && flags._[0] !== 'explain')
        throw new UsageError('Only explain takes words after --. A test command goes in quotes: --test "npm test"');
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
      if (error && error.name !== 'YError') throw error;
      const problem = REWORDED.reduce((text, [from, to]) => text.replace(from, to), message);
      throw new UsageError(`${problem}. Add --help to see the usage.`);
    })
    .parseAsync();
  return chosen;
}
