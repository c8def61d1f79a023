import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';

/** Keeps the parts apart: `folder` may import none of `others`. */
const apart = (folder, others) => ({
  files: [`${folder}/**`],
  rules: {
    'no-restricted-imports': [
      'error',
      { patterns: [{ regex: `^(\\.\\./)+(${others.join('|')})/` }] },
    ],
  },
});

export default ts.config(
  { ignores: ['**/dist/', '.cache/', '**/.heckler/', '**/node_modules/'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: ['test/**'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  {
    files: ['test/**', 'demo-tartan/test/**'],
    languageOptions: { globals: { ...globals.jest, ...globals.browser } },
  },
  { files: ['**/*.js', '**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  apart('wire', ['adapter', 'bus', 'compose', 'controller', 'local', 'proxy']),
  apart('proxy', ['adapter', 'compose', 'controller', 'local']),
  apart('controller', ['adapter', 'proxy']),
  apart('compose', ['adapter', 'controller', 'local', 'proxy']),
);
