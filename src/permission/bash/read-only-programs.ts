// The programs that auto-mode lets through with no request, and in which forms. This is judgement, not a boundary.
import type { Usage } from './usage.ts';

const DIGITS = '-0123456789';

const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|\+\d+|/(?:[^/\\[\n]|\\.|\[\[:[a-z]+:\]\]|\[(?:\^|(?!\^))[^\]/[\n]+\])*/I?)`;
const SUBSTITUTION = String.raw`s(?<d>[/|#,])(?:(?!\k<d>)[^\\[\n]|\\.|\[(?:\^|(?!\^))(?:(?!\k<d>)[^\][\n])+\])*\k<d>(?:(?!\k<d>)[^\\\n]|\\.)*\k<d>[gpI\d]*`;
/** One step of a sed script that prints, drops or rewrites lines. Steps that read, write or run (r, w, e) are not here. */
const SED_STEP = new RegExp(
  String.raw`[\s;]*(?:${ADDRESS}(?:, *${ADDRESS})? *!? *)?(?:[{}]|(?:[pdqnl=]|${SUBSTITUTION}) *(?=[;}\n]|$))[\s;]*`,
  'gy',
);
const onlyPrints = (script: string): boolean => script.length < 1000 && script.replace(SED_STEP, '') === '';

/** An awk program cannot run or write anything without one of these. A `>` that compares two numbers is let through. */
const AWK_EFFECTS = /system|getline|ARG[CV]|SYMTAB|ENVIRON|@|\\\n|(?<!\|)\|(?!\|)|\|\|\||print[^]*>/;

const GREP: Usage = {
  operands: 'pattern',
  flags: `-EFGPiyvwxcLloqsbHhnTZzaIrRU ${DIGITS} --extended-regexp --fixed-strings --basic-regexp --perl-regexp
    --ignore-case --invert-match --word-regexp --line-regexp --count --color --colour --files-with-matches
    --files-without-match --only-matching --quiet --silent --byte-offset --with-filename --line-number --line-buffered
    --null --null-data --text --recursive --dereference-recursive --initial-tab --no-*`,
  values: `-edmABC --regexp --max-count --after-context --before-context --context --include --exclude --exclude-dir
    --binary-files --label --group-separator`,
  files: '-f --file --exclude-from',
};

const CHECKSUM: Usage = { flags: '-bt --tag' };

export const READ_ONLY_PROGRAMS: Record<string, Usage> = {
  // Looking around
  cd: { flags: '-LP', when: (operands) => operands.length === 1 && operands[0] !== '-' },
  pwd: { flags: '-LP' },
  ls: {
    flags: `-1aAbBcCdfFgGhHiklLmnNopqQrRsStuUvxX --all --almost-all --classify --color --directory --full-time
      --group-directories-first --human-readable --inode --recursive --reverse --size`,
    values: '-Iw --ignore --hide --sort --time --time-style --format',
  },
  tree: {
    risky: true,
    flags: '-adfFhiCnpsDtr --dirsfirst --noreport --prune --gitignore --du',
    values: '-LIP --filelimit --charset',
  },
  stat: { flags: '-Lt --dereference', values: '-c --format --printf' },
  file: { risky: true, flags: '-bihLk --brief --mime --mime-type --mime-encoding' },
  du: {
    flags: '-abchkmsx --all --summarize --human-readable --apparent-size --total',
    values: '-d --max-depth --exclude',
  },
  realpath: { flags: '-emsq', files: '--relative-to' },
  readlink: { flags: '-femn' },
  basename: { operands: 'text', flags: '-a', values: '-s' },
  dirname: { operands: 'text' },
  which: { operands: 'text', flags: '-a' },
  type: { operands: 'text', flags: '-aptP' },
  command: { operands: 'text', flags: '-vV', when: (_, options) => options.size > 0 },
  uname: { operands: 'text', flags: '-amnoprsv' },
  whoami: {},
  id: { flags: '-ugn' },
  df: { flags: '-hkiT' },
  seq: { operands: 'text', flags: '-w', values: '-s' },
  nproc: {},
  date: { operands: 'text', flags: '-uRI --utc', when: (operands) => operands.every((text) => text.startsWith('+')) },
  sleep: { operands: 'text', when: (operands) => /^\d{1,2}(\.\d+)?s?$/.test(operands.join(' ')) },
  set: {
    operands: 'text',
    flags: '-eux',
    values: '-o',
    when: (operands, options) =>
      operands.length === 0 && options.size > 0 && (options.get('-o') ?? []).every((name) => name === 'pipefail'),
  },
  true: {},
  false: {},

  // Showing files
  cat: { flags: '-AbeEnstTuv --number --number-nonblank --show-all --show-ends --show-tabs --squeeze-blank' },
  head: { flags: `-qvz ${DIGITS} --quiet --verbose`, values: '-nc --lines --bytes' },
  tail: { flags: `-qvz ${DIGITS} --quiet --verbose`, values: '-nc --lines --bytes' },
  nl: { flags: '-p', values: '-bnwsvi' },
  tac: { values: '-s' },
  rev: {},
  od: { flags: '-abcdovx', values: '-AtNjw' },
  hexdump: { flags: '-Cbcdovx', values: '-ns' },
  xxd: { risky: true, flags: '-pu', values: '-lscg', when: (operands) => isOneFile(operands) },
  strings: { flags: '-a', values: '-n' },
  wc: { flags: '-clmwL --bytes --chars --lines --words --max-line-length' },
  md5sum: CHECKSUM,
  sha1sum: CHECKSUM,
  sha256sum: CHECKSUM,
  sha512sum: CHECKSUM,
  shasum: { values: '-a' },
  cksum: {},
  base64: { flags: '-d --decode', values: '-w' },

  // Searching
  grep: GREP,
  egrep: GREP,
  fgrep: GREP,
  rg: {
    risky: true,
    operands: 'pattern',
    flags: `-FPiSsvwxclnNoqbHIapUu0.L --fixed-strings --pcre2 --ignore-case --smart-case --case-sensitive --invert-match
      --word-regexp --line-regexp --count --count-matches --files --files-with-matches --files-without-match
      --line-number --column --only-matching --quiet --with-filename --heading --hidden --follow --text --pretty --json
      --multiline --multiline-dotall --null --stats --trim --vimgrep --type-list --unrestricted --passthru --no-*`,
    values: `-egtTmABCMrjd --regexp --glob --iglob --type --type-not --type-add --max-count --max-depth --max-columns
      --max-filesize --after-context --before-context --context --color --colors --replace --sort --sortr --threads`,
    files: '-f --file --ignore-file',
  },
  fd: {
    risky: true,
    operands: 'pattern',
    flags: '-HIisgFapu01 --hidden --glob --full-path --ignore-case --fixed-strings --no-*',
    values: '-etdE --extension --type --max-depth --exclude --max-results',
  },

  // Comparing and filtering
  diff: {
    flags: `-abBciNpqrstuwyZ --brief --recursive --unified --context --color --side-by-side --new-file --ignore-all-space
      --ignore-space-change --ignore-blank-lines --ignore-case --strip-trailing-cr --suppress-common-lines`,
    values: '-UCIWx --exclude --width --label',
  },
  cmp: { flags: '-bls --silent', values: '-n' },
  comm: { flags: '-123' },
  sort: {
    risky: true,
    flags:
      '-bcdfghMnrRsuVz --reverse --unique --numeric-sort --human-numeric-sort --version-sort --ignore-case --stable',
    values: '-kt --key --field-separator',
  },
  // The second operand of uniq and xxd is a file to write.
  uniq: {
    flags: '-cdDiu --count --repeated --unique --ignore-case',
    values: '-fsw',
    when: (operands) => isOneFile(operands),
  },
  cut: {
    flags: '-s --complement --only-delimited',
    values: '-bcdf --bytes --characters --delimiter --fields --output-delimiter',
  },
  tr: { operands: 'text', flags: '-cdst --delete --squeeze-repeats' },
  join: { flags: '-i', values: '-12ajtv' },
  expand: { values: '-t' },
  paste: { flags: '-s', values: '-d' },
  column: { flags: '-tx', values: '-sc' },
  fold: { flags: '-bs', values: '-w' },
  sed: {
    risky: true,
    operands: 'pattern',
    flags: '-nErsz --quiet --silent --regexp-extended',
    values: '-e --expression',
    when([first = 'none'], options) {
      const scripts = ['-e', '--expression'].flatMap((name) => options.get(name) ?? []);
      return (scripts.length > 0 ? scripts : [first]).every(onlyPrints);
    },
  },
  awk: {
    risky: true,
    operands: 'pattern',
    values: '-Fv',
    when: ([program = '']) => program.length < 1000 && !AWK_EFFECTS.test(program),
  },
  jq: {
    risky: true,
    operands: 'pattern',
    flags: '-rcejsSMCnR --raw-output --compact-output --exit-status --slurp --sort-keys --tab',
    when: ([filter = '']) => !/(?<!\.)\b(env|ENV|import|include)\b/.test(filter),
  },
};

const isOneFile = (operands: string[]): boolean => operands.length <= 1 && !/[*?[]/.test(operands[0] ?? '');

/** `find` has a grammar of its own: tests that stand alone, and tests that take one word. Actions that write are absent. */
export const FIND = {
  bare: `( ) ! , -a -and -o -or -not -print -print0 -ls -prune -quit -empty -depth -xdev -readable -writable -executable
    -true -false -daystart`.split(/\s+/),
  values: `-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -type -xtype -size -perm
    -maxdepth -mindepth -mtime -mmin -ctime -cmin -atime -amin -newermt -user -group -links -printf`.split(/\s+/),
  files: ['-newer', '-samefile'],
};

/** Programs that only say which version they are when this is their one argument. */
export const VERSION_QUERY =
  /^((node|npm|pnpm|yarn|ruby|php) -v|(python3?|cargo|rustc) -V|(java|javac) -version|go version|(node|npm|pnpm|yarn|bun|deno|python3?|pip3?|pytest|cargo|rustc|java|javac|mvn|ruby|php|dotnet|gcc|clang|make|cmake|git|bash|rg) --version)$/;
