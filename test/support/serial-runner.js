const { default: TestRunner } = require('jest-runner');

/** Runs suites one at a time, after or before all others, so that they can share host ports. */
module.exports = class SerialRunner extends TestRunner {
  isSerial = true;
};
