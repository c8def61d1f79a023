import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';
import structure from './scripts/lint/structure.mjs';

const within = (parent, layers) =>
  layers.map((layer) => [layer].flat().map((name) => `${parent}/${name}`));

/** Each list runs from the top layer down. Any folder that is left out must still close no circle. */
const LAYERS = [
  [
    ['adapter', 'demo-tartan', 'controller'],
    ['compose', 'local', 'state'],
    ['bus', 'host', 'trust'],
    'wire',
  ],
  // The sidecar meets the rest only through wire/ and the bus, except that local/ runs it.
  [['adapter', 'demo-tartan', 'controller', 'proxy']],
  [['compose', 'state', 'proxy'], ['bus', 'trust'], 'wire'],
  ['local', 'proxy', 'host'],
  within('controller', ['ui', 'app', 'runtime', 'store', 'config', 'analysis', 'model']),
  within('controller/analysis', ['judge', 'wording', 'outcome', 'identity']),
  within('controller/analysis/outcome', [
    'finding',
    'explained',
    'differences',
    'history',
    'values',
  ]),
  within('controller/analysis', ['judge', 'search', 'identity']),
  within('proxy', ['sidecar', ['protocols', 'attribution'], ['recording', 'capture'], 'transport']),
];

const refuse = (files, patterns) => ({
  files,
  rules: { 'no-restricted-imports': ['error', { patterns }] },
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
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: ['**/test/**', 'examples/**'],
    plugins: { structure },
    rules: {
      'structure/downward': ['error', ...LAYERS],
      'structure/no-circle': 'error',
      'structure/unique-type-names': 'error',
    },
  },
  refuse(
    ['controller/analysis/**', 'controller/model/**', 'wire/**'],
    [
      {
        regex:
          '^(node:)?(fs|child_process|net|tls|https?|http2|os|process|timers)(/|$)|^(\\.\\./)+(bus|compose|host|local|state|trust)(/|$)',
        message: 'This layer is pure: have a higher one pass it the data.',
      },
    ],
  ),
  refuse(
    ['controller/ui/**'],
    [
      {
        regex:
          '^(\\.\\./)+(runtime/(?!http/|context$)|store/(?!write-output$))|^(\\.\\./){3,}(bus|compose|local|state)(/|$)',
        message: 'An interface only renders: call a function of controller/app.',
      },
    ],
  ),
);
