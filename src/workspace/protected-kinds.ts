const anyOf = (...names: string[]): string => `(${names.join('|')})`;
const folder = (...names: string[]): RegExp => new RegExp(`(^|/)${anyOf(...names)}/`);
const file = (...names: string[]): RegExp => new RegExp(`(^|/)${anyOf(...names)}$`);

const NAME = '[^/]*';
const SCRIPT = '([cm]?[jt]sx?|sh|bash|bats|rb|pl|php|lua|c|cc|cpp)';

/** What a fix may not change unless `editable` says so, and the words for it. */
export const PROTECTED_KINDS: Record<string, RegExp[]> = {
  'an installed dependency': [folder('node_modules', 'site-packages', '\\.?venv', '\\.yarn'), /^vendor\//],
  'a CI file': [
    folder('\\.github', '\\.gitlab', '\\.circleci', '\\.buildkite', '\\.ci', '\\.husky'),
    file('\\.gitlab-ci\\.ya?ml', '\\.travis\\.ya?ml', '(azure|bitbucket)-pipelines\\.ya?ml', 'Jenkinsfile'),
    file('\\.git(ignore|attributes|modules)', 'CODEOWNERS', '\\.pre-commit-config\\.ya?ml'),
  ],
  'a lockfile': [file(`${NAME}\\.lock(b|file)?`, `${NAME}-(lock|shrinkwrap)\\.(json|yaml)`, 'go(\\.work)?\\.sum')],
  'a snapshot or test data': [
    folder(
      '__snapshots__',
      'snapshots',
      'tap-snapshots',
      '(__)?fixtures?(__)?',
      '__mocks__',
      'test[-_]?data',
      'goldens?',
    ),
    file(`${NAME}\\.(snap|snapshot|golden|expected|approved|ambr)(\\.\\w+)?`, `expected${NAME}\\.(txt|out|json|csv)`),
  ],
  'a test': [
    // Maven and Gradle keep product code under src/main, whatever its packages are called.
    /^(?!(.*\/)?src\/main\/)(.*\/)?(tests?|__tests__|e2e|cypress|(unit|integration)[-_]?tests?|[a-z]+Test)\//,
    /(^|\/)specs?\/.*(?<!\.(go|rs|py|java|kt))$/,
    file(
      `${NAME}\\.(test|spec|test-d|cy)\\.\\w+`,
      `${NAME}_(test|spec)\\.\\w+`,
      `test_${NAME}\\.\\w+`,
      'tests?\\.(py|rs)',
    ),
    file(`(run[-_]?)?tests?(-${NAME})?\\.${SCRIPT}`, `${NAME}-test\\.${SCRIPT}`, `${NAME}\\.bats`),
    /^(?!(.*\/)?src\/main\/).*Tests?\.(java|kt|scala|cs|swift|php)$/,
  ],
  'a helper of the tests': [/^(?!(.*\/)?src\/main\/)(.*\/)?_*test(ing)?[-_]?(utils?|helpers?|support)_*(\/|\.\w+$)/i],
  'test runner configuration': [
    file(
      'package\\.json',
      '\\.(npm|yarn|nvm|tap|c8|nyc|babel|swc|mocha)rc(\\.\\w+)?',
      'pnpm-workspace\\.yaml',
      'mocha\\.opts',
    ),
    file(
      `(jest|vitest|vite|ava|babel|karma|playwright|node)\\.(config|conf|setup|workspace)${NAME}`,
      `setupTests\\.\\w+`,
    ),
    file(`[jt]sconfig${NAME}\\.json`, 'turbo\\.json', 'nx\\.json', 'deno\\.jsonc?', 'bunfig\\.toml'),
    file(
      'conftest\\.py',
      '\\.?pytest\\.(ini|toml)',
      'pyproject\\.toml',
      'setup\\.cfg',
      'tox\\.ini',
      'noxfile\\.py',
      '\\.coveragerc',
    ),
    // Python loads these by itself, or in place of its test runners.
    file(
      '(site|user)customize\\.py',
      `${NAME}\\.(pth|pyc)`,
      '_?(pytest|unittest|doctest|pluggy)(\\.py|/__\\w+__\\.py)',
    ),
    folder(`${NAME}\\.(dist|egg)-info`, '\\.cargo', '\\.mvn', 'gradle/wrapper'),
    file(
      'go\\.(mod|work)',
      'Cargo\\.toml',
      'rust-toolchain(\\.toml)?',
      'nextest\\.toml',
      '\\.(python-version|tool-versions)',
    ),
    file(
      'pom\\.xml',
      'mvnw',
      'gradlew',
      `${NAME}\\.gradle(\\.kts)?`,
      'gradle\\.properties',
      'junit-platform\\.properties',
    ),
    file('(GNUm|[Mm])akefile', `${NAME}\\.mk`, '[Jj]ustfile', 'Taskfile\\.ya?ml', 'Rakefile', 'CMakeLists\\.txt'),
    file('phpunit\\.xml(\\.dist)?', '\\.rspec'),
  ],
};
