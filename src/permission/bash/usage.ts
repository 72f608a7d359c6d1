import { textsOf, type Word } from './line.ts';

/** The forms in which a program only reads. An option that is not listed makes a command "not understood". */
export interface Usage {
  /** Options with no value, or with one after `=`. `-abc` lists three, and `--no-*` all that start so. */
  flags?: string;
  /** Options that take a value which is not a file. */
  values?: string;
  /** Options that take a file to read. */
  files?: string;
  /** What the operands are: files (the default), mere text, or a pattern and then files. */
  operands?: 'files' | 'text' | 'pattern';
  /** It has options that write or run something, which a file's name could pose as when a glob expands. */
  risky?: boolean;
  /** A further condition on the operands, and on the options that were given with their values. */
  when?: (operands: string[], options: Map<string, string[]>) => boolean;
}

export interface Reading {
  /** The words that name files. */
  files: Word[];
  /** Why the command may do more than read them. */
  doubt?: string;
}

/** With these, the first operand is a file like the rest. */
const PATTERN_OPTIONS = ['-e', '-f', '--regexp', '--file', '--expression', '--files'];

/** Reads arguments as getopt does. */
export function readArguments(usage: Usage, args: readonly Word[]): Reading {
  const operands: Word[] = [];
  const options = new Map<string, string[]>();
  const files = args.filter(({ kind, text }) => kind === 'glob' && !text.startsWith('-'));
  let doubt: string | undefined;
  for (let index = 0; index < args.length; index++) {
    const word = args[index] as Word;
    if (word.text === '--') {
      operands.push(...args.slice(index + 1));
      break;
    }
    if (usage.risky && word.kind === 'glob' && /^-*[*?[]/.test(word.text))
      doubt ??= `${word.text} could expand to an option`;
    if (!/^-./.test(word.text)) operands.push(word);
    for (const { name, attached } of splitOptions(usage, word.text)) {
      const isFile = lists(usage.files, name);
      const takesValue = isFile || lists(usage.values, name);
      if (!takesValue && !lists(usage.flags, name)) doubt ??= `its option ${name} is not known to only read`;
      const value = takesValue && attached === undefined ? args[++index] : { ...word, text: attached ?? '' };
      if (usage.risky && takesValue && attached === undefined && value?.kind === 'glob')
        doubt ??= `${value.text} could expand to an option`;
      if (value && isFile) files.push(value);
      if (!options.has(name)) options.set(name, []);
      options.get(name)!.push(value?.text ?? '');
    }
  }
  const hasPattern = usage.operands === 'pattern' && !PATTERN_OPTIONS.some((name) => options.has(name));
  if (usage.when && (!usage.when(textsOf(operands), options) || (hasPattern && operands[0]?.kind === 'glob'))) {
    doubt ??= 'this form of it is not known to only read';
  }
  return { files: usage.operands === 'text' ? files : [...files, ...operands.slice(hasPattern ? 1 : 0)], doubt };
}

/** `-nA3` is `-n`, and `-A` with the value 3. */
function splitOptions(usage: Usage, text: string): { name: string; attached?: string }[] {
  if (!/^-./.test(text)) return [];
  if (text.startsWith('--')) {
    const equals = text.indexOf('=');
    return [equals < 0 ? { name: text } : { name: text.slice(0, equals), attached: text.slice(equals + 1) }];
  }
  const options = [];
  for (let index = 1; index < text.length; index++) {
    const name = `-${text[index]}`;
    const takesValue = lists(usage.values, name) || lists(usage.files, name);
    options.push({ name, attached: (takesValue && text.slice(index + 1)) || undefined });
    if (takesValue || !lists(usage.flags, name)) break;
  }
  return options;
}

const parsed = new Map<string, Set<string>>();

function lists(list = '', name: string): boolean {
  let names = parsed.get(list);
  if (!names) {
    const spell = (entry: string): string[] =>
      entry.startsWith('--') ? [entry] : [...entry.slice(1)].map((letter) => `-${letter}`);
    parsed.set(list, (names = new Set(list.split(/\s+/).flatMap(spell))));
  }
  return names.has(name) || (name.startsWith('--no-') && names.has('--no-*'));
}
