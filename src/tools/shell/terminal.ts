import { stripVTControlCharacters } from 'node:util';
import { quote } from '../../sandbox/quote.ts';
import { runCommand } from '../../sandbox/run-command.ts';
import type { ToolContext } from '../tool.ts';

/** `script` runs its command with `$SHELL`. Hang-ups are ignored so that `cmd &` outlives the terminal. */
function underScript(command: string): string {
  const inner = `trap '' HUP; stty cols 200 rows 50; exec bash --norc -c ${quote(command)}`;
  return `SHELL=$BASH exec script -qefc ${quote(inner)} /dev/null`;
}

/** Pseudo-terminals from util-linux's `script`, or pipes where that does not work. The first command finds out. */
export class Terminal {
  #available?: Promise<boolean>;

  constructor(private readonly context: ToolContext) {}

  readonly clean = (output: string): string => stripVTControlCharacters(output).replaceAll('\r\n', '\n');

  async wrap(command: string): Promise<string> {
    return (await (this.#available ??= this.#probe())) ? underScript(command) : command;
  }

  async #probe(): Promise<boolean> {
    const { sandbox, signal, note } = this.context;
    const { code, output } = await runCommand(sandbox, underScript('test -t 0'), { signal, timeout: 5000 });
    if (code !== 0) note(`No pseudo-terminal could be had, so commands use pipes: ${output.trim().split('\n')[0]}`);
    return code === 0;
  }
}
