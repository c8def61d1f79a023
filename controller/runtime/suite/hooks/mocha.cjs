// A global fixture for Mocha 8.2 and later. Once every file is loaded, it keeps only the tests that
// Heckler wants: none, when they are being listed. Mocha runs no hook of a group that has no test.
const { appendFileSync } = require('node:fs');
const { relative } = require('node:path');

const { report, wanted } = JSON.parse(process.env.HECKLER_SUITE);
// Taken out, so that a runner which a test starts is left alone.
delete process.env.HECKLER_SUITE;

/** `this` is Mocha's runner. */
exports.mochaGlobalSetup = function () {
  const names = new Map();
  const tell = (test, ran) => {
    // Mocha also says "pending" of a hook that skips its tests.
    if (!names.has(test)) return;
    appendFileSync(report, `${JSON.stringify({ ...names.get(test), ran })}\n`);
  };
  const isWanted = (test) => {
    const { id, file } = names.get(test);
    return wanted?.file === file && (wanted.ids?.includes(id) ?? true);
  };
  const passesUsersFilter = (test) => this._grep.test(test.fullTitle()) !== Boolean(this._invert);

  // By now `.only` has been applied, and a delayed suite has been declared.
  this.on('start', () => {
    nameTests(this.suite, names);
    for (const test of names.keys()) {
      const isListed = !wanted && !test.isPending() && passesUsersFilter(test);
      if (isListed || isWanted(test)) tell(test, false);
      // A retry would hide a failure.
      test.retries(0);
    }
    keepOnly(this.suite, isWanted);
  });
  this.on('test', (test) => tell(test, true));
  this.on('pending', (test) => tell(test, false));
};

/** Namesakes within a file are counted. */
function nameTests(root, names) {
  const seen = new Map();
  root.eachTest((test) => {
    const [file, titles] = [relative(process.cwd(), test.file), test.titlePath()];
    const key = JSON.stringify([file, titles]);
    seen.set(key, (seen.get(key) ?? 0) + 1);
    names.set(test, { id: `${key} ${seen.get(key)}`, file, titles });
  });
}

function keepOnly(group, isWanted) {
  group.tests = group.tests.filter(isWanted);
  for (const inner of group.suites) keepOnly(inner, isWanted);
}
