const project = (name) => ({
  displayName: name,
  testMatch: [`<rootDir>/test/${name}/**/*.test.ts`],
  transform: { '\\.tsx?$': ['@swc/jest', { jsc: { target: 'es2022' } }] },
  modulePathIgnorePatterns: ['<rootDir>/test/fixtures/.*/package.json', '<rootDir>/dist/'],
});

module.exports = {
  testTimeout: 120_000,
  projects: ['unit', 'proxy', 'cli', 'browser', 'docker'].map(project),
};
