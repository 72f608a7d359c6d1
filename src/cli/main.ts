#!/usr/bin/env node
import { visible, withoutLogCommands } from '../report/text.ts';
import { messageOf, UsageError } from '../task/errors.ts';
import { parseCommand } from './arguments.ts';
import { exitOnceFlushed } from './exit.ts';
import './heap.ts';

const args = process.argv.slice(2);
// A reader that has gone, such as `head`, is no reason to drop the work.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

try {
  if (process.platform === 'win32')
    throw new UsageError('agent-run does not run on native Windows. Run it inside WSL.');
  const command = await parseCommand(args);
  process.exitCode = await command();
} catch (error) {
  process.stderr.write(withoutLogCommands(`${visible(messageOf(error))}\n`));
  if (args.includes('--json'))
    process.stdout.write(`${JSON.stringify({ version: 1, tasks: [], error: messageOf(error) })}\n`);
  process.exitCode = error instanceof UsageError ? 2 : 3;
}
exitOnceFlushed();
