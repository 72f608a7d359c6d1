// Matching a command against a rule's words. Allow rules use `startsWith`; deny rules and guards use `resembles`.
import { programOf, type Word } from './line.ts';
import { withoutVersion } from './wrappers.ts';

/** Options that are known to take no value. Any other may swallow the word after it. */
const BARE_OPTION = /=|^--(no-.*|silent|quiet|verbose|offline|paginate|bare)$|^-[qvP]$/;

const NPM_SHORTHANDS = new Map(Object.entries({ i: 'install', add: 'install', pub: 'publish', 'run-script': 'run' }));

/** The command starts with exactly these words. */
export function startsWith(words: readonly Word[], prefix: readonly string[]): boolean {
  return prefix.every((text, index) => words[index]?.text === text && words[index].kind !== 'unknown');
}

/**
 * Whether the command is one that `prefix` describes, in any spelling: from any folder, with options before the
 * subcommand (`git -C api push`), and with the prefix's options in any order. `maybe` when an expansion hides the answer.
 */
export function resembles(words: readonly Word[], [name = '', ...rest]: readonly string[]): 'yes' | 'maybe' | 'no' {
  const [first, ...args] = words;
  if (!first) return 'no';
  const program = programOf(words);
  const wanted = name.slice(name.lastIndexOf('/') + 1);
  if (program !== wanted && withoutVersion(program) !== wanted) {
    // In `$BIN/tsc` only the folder is unknown.
    const isHidden = first.kind !== 'literal' && !/^[^(`]*\/[\w.+-]+$/.test(first.text);
    return isHidden ? 'maybe' : 'no';
  }
  const options = rest.filter(isOption);
  const inFull = (text: string): string => (/^p?npm$/.test(wanted) && NPM_SHORTHANDS.get(text)) || text;
  const spelt = args.map((word) => ({ ...word, text: inFull(word.text) }));
  const operands = matchOperands(spelt, rest.filter((text) => !isOption(text)).map(inFull));
  if (operands === 'no' || options.every((option) => hasOption(args, option))) return operands;
  return args.some(({ kind }) => kind === 'unknown') ? 'maybe' : 'no';
}

/** `-rf` is there also as `-fr`, `-r -f` or `-rfv`. */
export function hasOption(args: readonly Word[], option: string): boolean {
  if (args.some(({ text }) => text === option || text.startsWith(`${option}=`))) return true;
  const letters = args.flatMap(({ text }) => (/^-[a-zA-Z]+$/.test(text) ? text : [])).join('');
  return /^-[a-zA-Z]{1,4}$/.test(option) && [...option].every((letter) => letters.includes(letter));
}

const isOption = (text: string): boolean => /^[-+]./.test(text);

function matchOperands(args: readonly Word[], wanted: readonly string[]): 'yes' | 'maybe' | 'no' {
  let found = 0;
  let mayBeValue = false;
  for (const { text, kind } of args) {
    if (found === wanted.length) break;
    if (text === wanted[found]) found++;
    else if (!isOption(text) && !mayBeValue) return kind === 'literal' ? 'no' : 'maybe';
    mayBeValue = isOption(text) && !BARE_OPTION.test(text);
  }
  return found === wanted.length ? 'yes' : 'no';
}
