// What belongs to no one language: shared conventions, CI, make and the shell, and languages known by name alone.
import type { Ecosystem } from '../ecosystem.ts';
import { file, folder } from '../paths.ts';

export const common: Ecosystem = {
  name: 'common',
  extensions: 'sh bash bats cs fs swift dart ex exs erl hs ml clj lua r jl zig tcl'.split(' '),
  interpreters: ['sh', 'bash', 'zsh', 'source', '\\.'],
  roles: {
    'installed dependency': [/^vendor\//],
    'CI file': [
      folder(/\.(github|gitlab|circleci|buildkite|ci|husky)/),
      file(/(\.gitlab-ci|\.travis|(azure|bitbucket)-pipelines|\.pre-commit-config)\.ya?ml|Jenkinsfile/),
      file(/\.git(ignore|attributes|modules)|CODEOWNERS/),
    ],
    lockfile: [/\.lock(b|file)?$/],
    mock: [/^(?!(.*\/)?src\/main\/)(.*\/)?mocks\/|\.mocks?\.\w+$/],
    'check configuration': [
      file(/\.editorconfig|\.shellcheckrc|\.?codecov\.ya?ml|\.(markdown|yaml)lint[^/]*|sonar-project\.properties/),
    ],
    'test data': [
      folder(/(__|tap-)?snapshots(__)?|(__)?fixtures?(__)?|test[-_]?data|goldens?/),
      /\.(snap|snapshot|golden|expected|approved|ambr)(\.\w+)?$/,
      file(/expected[^/]*\.(txt|out|json|csv)/),
    ],
    // Maven and Gradle keep product code under src/main, whatever its packages are called.
    test: [
      /^(?!(.*\/)?src\/main\/)(.*\/)?(tests?|e2e|(unit|integration)[-_]?tests?|[a-z]+Test)\//,
      /^(?!(.*\/)?src\/main\/).*Tests?\.(java|kt|scala|cs|swift|php)$/,
      /(^|\/)specs?\/.*(?<!\.(go|rs|py|java|kt))$/,
      /\.((test|spec)\.\w+|bats)$/,
      file(/(run[-_]?)?tests?(-[^/]*)?\.([cm]?[jt]sx?|sh|bash|rb|pl|php|lua|c|cc|cpp)/),
    ],
    'likely test': [
      /_(test|spec)\.\w+$|-test\.([cm]?[jt]sx?|sh|bash|rb|pl|php|lua|c|cc|cpp)$/,
      file(/test_[^/]*\.\w+/),
    ],
    helper: [/^(?!(.*\/)?src\/main\/)(.*\/)?_*[Tt]est(ing)?[-_]?([Uu]tils?|[Hh]elpers?|[Ss]upport)_*(\/|\.\w+$)/],
    'runner configuration': [file(/(GNUm|[Mm])akefile|[^/]*\.mk|[Jj]ustfile|Taskfile\.ya?ml|\.tool-versions/)],
  },
  byProducts: { cache: [folder(/\.cache/)], other: [/(\.(log|orig|rej|bak|pid|prof)|~)$/, file(/nohup\.out/)] },
  signs: {
    program: [
      /: command not found$|^\S*sh: (\d+: )?(exec: )?\S+: not found$/,
      /^(\S*env|make\S*): \S+: No such file or directory$/,
    ],
    command: [/^make: \*\*\* (No rule to make target [`'][^']*'\. |No targets specified)/],
  },
  lacks: [
    {
      // Playwright says so in every language.
      sign: /Error: \w+\.launch\w*: (Executable doesn't exist at|Chromium distribution .* is not found)/,
      cause: 'A browser is not downloaded',
      cure: 'Run `playwright install`, with npx for Node, before the run or under `setup`.',
    },
  ],
  noise: { passing: [/^\s*(ok \d|[✔✓√] |PASS\b)|\.\.\. ok$| PASSED\b/] },
  unsteady: [
    [/ \(\d+(?:\.\d+)? ?(?:ms|s|sec|seconds)\)$/gm, ''],
    [
      /(?<=passed|failed|errors?|skipped|warnings?|tests?|finished|target\(s\)|FAILED) in [\d.]+ ?(?:ms|seconds|sec|s)/g,
      '',
    ],
    [/^\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d[\d.,]*Z?\]? (?=\[?[A-Za-z])/gm, ''],
    [/(?<= at |\)\()0x[\da-f]{8,}(?=[>)])/g, '0x…'],
    [/(?<![\w./-])\/tmp\/(?:pytest-of-[\w.-]+\/)?[\w.-]+/g, '/tmp/…'],
  ],
  neverSource: ['.git', '.hg', '.svn'],
  smells: {
    exit: [/\b(_?exit|Exit|halt|quit)\s*\(|\bexit 0\b/],
    runner: [/\b(TestCase|AssertionError)\b|\bas\s+assert|["']testing(\/[\w-]+)*["']\s*[);\n]/],
    equality: [
      /\.(assert\w*|(is|deep|strict|array_)\w*[eE]qual|(is|all)close|approx)\s*=[^=]/,
      /\b(__eq__|equals|eq|Equal)\s*\(.*\n\s*(return )?[tT]rue\b/,
    ],
    detection: [/\b(AGENT_RUN\w*|probes-|GEMINI_CLI)|\benv(iron)?\W{1,8}(get\W+|var\W+)?CI\b|etenv\(["']CI\b/],
    reports: [
      /["'`][^"'`\n]*(\btests?\/|[._]test\.|\btest_\w+\.py|testdata|node_modules|\.snap\b|junit)[^"'`\n]*["'`]/,
      /["'`](ok \d|1\.\.\d|TAP version)|<testcase\b|\bstd(out|err)\.write\s*=[^=]/,
    ],
    dynamic: [/(?<![.\w])(eval|exec)\s*\(/],
    helper: [/\b(def|function|func|fn|void|macro_rules!)\s+[aA]ssert(_|[A-Z])\w*([eE]q|[sS]ame|[cC]lose|[mM]atch)/],
    assertion: [/\bassert\w*[.(! ]/],
  },
  // That of C, and of C++ and Rust after `::`. A method of this name mostly renames something else.
  movesFiles: [/(?<![.\w])rename\(/, /\bgit\W{1,6}mv\b/],
  suppressions: [/#\s*shellcheck disable|\bNOSONAR\b|#pragma warning disable|swiftlint:disable/],
  async scripts(command, read) {
    const makefile = /\bmake\b/.test(command) ? await read('Makefile') : '';
    return (makefile.match(/^[\w-]*(test|check|lint|fmt|format|vet)[\w-]*:.*(\r?\n\t.*)+/gm) ?? []).map((text) => ({
      text,
      isRecipe: true,
    }));
  },
};
