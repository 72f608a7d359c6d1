import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** A folder imports only from those before it. See docs/architecture.md. */
const FOLDERS =
  'task transcript model workspace sandbox suite tools permission verify agent report run github cli action'.split(' ');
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
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['src/**'],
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
  importOrder,
);
