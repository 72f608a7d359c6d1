import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** A folder imports only from those before it. See docs/architecture.md. */
const FOLDERS =
  'task http transcript model workspace sandbox ecosystems dependencies suite tools permission brief verify agent report run github cli action'.split(
    ' ',
  );
const OUTERMOST = ['cli', 'action'];

const importOrder = FOLDERS.slice(0, -1).map((folder, index) => {
  const later = FOLDERS.slice(index + 1).join('|');
  const importers = ':matches(ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration)';
  return {
    files: [`src/${folder}/**`],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: `${importers}[source.value=/^(\\.\\.\\x2f)+(${later})\\x2f/]`,
          message: `${folder}/ may import only from the folders before it in docs/architecture.md.`,
        },
      ],
    },
  };
});

/** The files that choose a command, a provider or an optional tool. */
const LOADERS = [
  'src/{cli/arguments,action/main}.ts',
  'src/action/launcher.js',
  'src/model/{registry,gemini/gemini}.ts',
  'src/tools/toolbox.ts',
];

// A rule of its own, since `importOrder` takes `no-restricted-syntax`, and a file gets only one setting of a rule.
const noDynamicImport = {
  create: (context) => ({
    ImportExpression: (node) =>
      context.report({ node, message: 'Dynamic imports are only for commands, providers and optional tools.' }),
  }),
};

export default typescript.config(
  { ignores: ['dist', 'fixtures', 'agent-run-results', 'test/**/samples'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      // Terminal codes and other control characters are everyday input here.
      'no-control-regex': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['src/**/*.ts'],
    extends: [typescript.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['src/**/*.ts'],
    ignores: OUTERMOST.map((folder) => `src/${folder}/**`),
    rules: {
      'no-restricted-properties': [
        'error',
        ...['env', 'argv', 'exit'].map((property) => ({
          object: 'process',
          property,
          message: 'Only cli/ and action/ read the environment or end the process.',
        })),
      ],
    },
  },
  {
    files: ['src/**'],
    ignores: LOADERS,
    plugins: { local: { rules: { 'no-dynamic-import': noDynamicImport } } },
    rules: { 'local/no-dynamic-import': 'error' },
  },
  // The probes run inside the tests' own processes.
  {
    files: ['**/*.cjs'],
    languageOptions: { sourceType: 'commonjs' },
    rules: { '@typescript-eslint/no-require-imports': 'off', 'no-restricted-properties': 'off' },
  },
  importOrder,
);
