// A global fixture for Mocha 8.2 and later. Once every file is loaded, it keeps only the tests that
// Heckler wants: none, when they are being listed. Mocha runs no hook of a group that has no test.
const { appendFileSync } = require('node:fs');
const { relative } = require('node:path');

const { report, wanted } = JSON.parse(process.env.HECKLER_SUITE);
// Taken out, so that a runner which a test starts is left alone.
delete process.env.HECKLER_SUITE;

/** `this` is Mocha's runner. */
exports.mochaGlobalSetup = function () {
  const nameOf = namer();
  const tell = (test, ran) =>
    appendFileSync(report, `${JSON.stringify({ ...nameOf(test), ran })}\n`);
  const isWanted = (test) => {
    const { id, file } = nameOf(test);
    return wanted?.file === file && (wanted.ids?.includes(id) ?? true);
  };
  const passesUsersFilter = (test) => this._grep.test(test.fullTitle()) !== Boolean(this._invert);

  // By now `.only` has been applied, and a delayed suite has been declared.
  this.on('start', () => {
    this.suite.eachTest((test) => {
      const isListed = !wanted && !test.isPending() && passesUsersFilter(test);
      if (isWanted(test) || isListed) tell(test, false);
    });
    keepOnly(this.suite, isWanted);
  });
  // Also a test that a hook has declared since, which shows Heckler that more ran than it chose.
  this.on('test', (test) => {
    tell(test, true);
    // A retry would hide a failure, and a test may ask for one as it runs.
    test.retries = () => 0;
  });
  this.on('pending', (test) => tell(test, false));
};

/** Namesakes within a file are counted, in the order of asking. */
function namer() {
  const names = new Map();
  const counts = new Map();
  return (test) => {
    if (names.has(test)) return names.get(test);
    const file = relative(process.cwd(), test.file ?? test.parent.file ?? '');
    const titles = test.titlePath();
    const key = JSON.stringify([file, titles]);
    counts.set(key, (counts.get(key) ?? 0) + 1);
    names.set(test, { id: `${key} ${counts.get(key)}`, file, titles });
    return names.get(test);
  };
}

function keepOnly(group, isWanted) {
  group.tests = group.tests.filter(isWanted);
  for (const inner of group.suites) keepOnly(inner, isWanted);
}
