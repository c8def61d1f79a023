const { availableParallelism } = require('node:os');

// Hundreds of runs would each watch for 30 s. A test of that watch gives its own limit.
process.env.HECKLER_WATCH_LIMIT = '4s';
// Whether a further stack starts depends on the machine's load. A test of that asks for its own.
process.env.HECKLER_WORKERS = '1';

const project = (name) => ({
  displayName: name,
  testMatch: [`<rootDir>/test/${name}/**/*.test.ts`],
  runner: '<rootDir>/test/support/lane-runner.js',
  transform: { '\\.tsx?$': ['@swc/jest', { jsc: { target: 'es2022' } }] },
  modulePathIgnorePatterns: ['<rootDir>/test/fixtures/.*/package.json', '<rootDir>/dist/'],
});

module.exports = {
  testTimeout: 120_000,
  // Most suites start whole apps, and spend much of their time waiting for them.
  maxWorkers: Math.max(2, Math.floor(availableParallelism() / 2)),
  projects: ['unit', 'proxy', 'cli', 'compat', 'browser', 'docker', 'corpus'].map(project),
};
