const { default: TestRunner } = require('jest-runner');

const needsEngine = ({ context }) => context.config.displayName.name === 'docker';

/**
 * Runs the Docker suites one at a time, so that they can share host ports, and the other suites
 * beside them. Both kinds spend much of their time waiting.
 */
module.exports = class LaneRunner extends TestRunner {
  async runTests(tests, watcher, options) {
    if (options.serial) return super.runTests(tests, watcher, options);
    const others = tests.filter((test) => !needsEngine(test));
    await Promise.all([
      super.runTests(tests.filter(needsEngine), watcher, { serial: true }),
      super.runTests(others, watcher, options),
    ]);
  }
};
