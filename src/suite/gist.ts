import { joined } from '../ecosystems/registry.ts';

const FRAME = /^\s*(at |File "|raise |throw |\^|\.\.\. )|^\S+:\d+$/;
const USUAL = joined(({ boilerplate }) => boilerplate);
/** The line that names the cause, likeliest first: an exception, then a tool's own word for an error. */
const CAUSES = [/^\s*(E +)?[\w.]*(Error|Exception)( \[\w+\])?: \S/, /\b(error|fatal|ERR)(\b|_)/i];

/** The few lines of a failed command's output that say why. */
export function gistOf(output: string): string {
  const lines = output
    .split('\n')
    .filter((line) => /\w/.test(line) && !FRAME.test(line) && !USUAL.test(line) && !/^\W*(\w+ )?warn/i.test(line));
  const [exception, error] = CAUSES.map((cause) => lines.findIndex((line) => cause.test(line))) as [number, number];
  // Python prints the exception that ended it last.
  const thrown = /^\s*Traceback /m.test(output) ? lines.findLastIndex((line) => CAUSES[0]!.test(line)) : exception;
  const chosen = thrown >= 0 ? [lines[thrown]!] : error >= 0 ? lines.slice(error, error + 3) : lines.slice(-3);
  return chosen
    .join(' ')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/(?<=^.{300}\S{0,100}) .*|(?<=^.{400}).+/, '…');
}
