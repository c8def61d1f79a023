// Loaded before each test file. It stands in for node:test, and passes on only the tests that
// Heckler wants: none, when they are being listed. A test's subtests stay with it.
const { AsyncLocalStorage } = require('node:async_hooks');
const { appendFileSync, existsSync, realpathSync } = require('node:fs');
const Module = require('node:module');
const { relative } = require('node:path');
const { pathToFileURL } = require('node:url');
const { isMainThread } = require('node:worker_threads');

const HOOKS = ['before', 'after', 'beforeEach', 'afterEach'];
const STAND_IN = Symbol.for('heckler.node:test');

const load = Module._load;
const { HECKLER_SUITE, HECKLER_SUITE_CWD, NODE_TEST_CONTEXT } = process.env;
const startsTheFiles = process.execArgv.includes('--test') && !NODE_TEST_CONTEXT;
if (HECKLER_SUITE && isMainThread && !startsTheFiles && existsSync(process.argv[1] ?? ''))
  takeOver();

function takeOver() {
  const { report, wanted } = JSON.parse(HECKLER_SUITE);
  const entry = realpathSync(process.argv[1]);
  const file = relative(HECKLER_SUITE_CWD, entry);
  if (NODE_TEST_CONTEXT && wanted && wanted.file !== file) process.exit(0);
  // Without the context this may be a wrapper such as npm, whose child has the tests.
  if (NODE_TEST_CONTEXT) delete process.env.HECKLER_SUITE;

  const tell = (path, ran, leftOut) => {
    const titles = path.length > 0 ? path.map(([title]) => title) : [file];
    const line = { id: JSON.stringify([file, ...path]), file, titles, ran, leftOut };
    appendFileSync(report, `${JSON.stringify(line)}\n`);
  };
  const tests = filterOfTests(file, wanted, tell);
  let standIn;
  replaceModule(() => (standIn ??= tests.standInFor(load('node:test', null, false))));

  // A file that declares no test is one itself.
  if (NODE_TEST_CONTEXT) process.on('exit', () => tests.declared || tell([], wanted !== null));
  if (!wanted) tests.onFirst = () => endOnceDeclared(entry, tests);
}

/** What the file has opened is closed by its hooks, which a listing does not run. */
function endOnceDeclared(entry, tests) {
  setImmediate(async () => {
    await import(pathToFileURL(entry));
    while (tests.describing.length > 0) await tests.describing.shift();
    setImmediate(() => process.exit());
  });
}

function replaceModule(standIn) {
  globalThis[STAND_IN] = standIn;
  Module._load = function (name, ...rest) {
    return name === 'node:test' ? standIn() : load.call(this, name, ...rest);
  };

  const asUrl = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
  const names = ['test', 'it', 'describe', 'suite', 'only', 'skip', 'todo', ...HOOKS];
  const facade = asUrl(`
    export * from 'node:test';
    const standIn = globalThis[Symbol.for('${STAND_IN.description}')]();
    export const { ${names.join(', ')} } = standIn;
    export default standIn;`);
  const resolveTo = (url) => (name, context, next) =>
    name === 'node:test' && context.parentURL !== url && context.conditions.includes('import')
      ? { url, shortCircuit: true }
      : next(name, context);
  if (Module.registerHooks) Module.registerHooks({ resolve: resolveTo(facade) });
  else Module.register(asUrl(`export const resolve = (${resolveTo})(${JSON.stringify(facade)});`));
}

/** A test's path is the title of each group and then its own, each with a count for namesakes. */
function filterOfTests(file, wanted, tell) {
  const scope = new AsyncLocalStorage();
  const root = { path: [], seen: new Map() };
  const INSIDE_TEST = {};
  const tests = { declared: false, describing: [], onFirst: undefined };

  const pathFor = (title) => {
    const { path, seen } = scope.getStore() ?? root;
    seen.set(title, (seen.get(title) ?? 0) + 1);
    return [...path, [title, seen.get(title)]];
  };
  const leadsToWanted = (path) => {
    const start = JSON.stringify([file, ...path]).slice(0, -1);
    return wanted?.file === file && (wanted.ids?.some((id) => id.startsWith(start)) ?? true);
  };

  /** node:test tells a function that takes a callback by its length. */
  const within = (store, body, first = () => undefined) =>
    Object.defineProperty(
      function (...args) {
        first(...args);
        return scope.run(store, () => body.apply(this, args));
      },
      'length',
      { value: body.length },
    );

  const declareTest = (real, { path, title, options, body, skipped }) => {
    if (!wanted && !skipped) tell(path, false);
    if (!leadsToWanted(path)) return Promise.resolve();
    // Until it starts, only the command's own filter or an `only` can have kept it from running.
    tell(path, false, !skipped);
    const start = (context) => {
      tell(path, true);
      const skip = context.skip.bind(context);
      context.skip = (...reason) => (tell(path, false), skip(...reason));
    };
    return real(title, options, within(INSIDE_TEST, body, start));
  };

  const declareGroup = (real, { path, title, options, body, skipped }) => {
    const scoped = within({ path, seen: new Map() }, body);
    if (!wanted && !skipped) tests.describing.push(scoped.call({ name: title }, { name: title }));
    return leadsToWanted(path) ? real(title, options, scoped) : Promise.resolve();
  };

  const filtered = (real, declare, keyword) => {
    return (...args) => {
      if (scope.getStore() === INSIDE_TEST) return real(...args);
      if (!tests.declared) tests.onFirst?.();
      tests.declared = true;
      const body = args.find((arg) => typeof arg === 'function');
      const options = args.find((arg) => typeof arg === 'object' && arg !== null) ?? {};
      const title = (typeof args[0] === 'string' && args[0]) || body?.name || '<anonymous>';
      const skipped = keyword === 'skip' || Boolean(options.skip) || !body;
      const path = pathFor(title);
      return declare(real, { path, title, options, body: body ?? (() => undefined), skipped });
    };
  };

  const withKeywords = (real, declare) => {
    const plain = filtered(real, declare);
    for (const keyword of ['only', 'skip', 'todo'])
      plain[keyword] = filtered(real[keyword], declare, keyword);
    return plain;
  };

  tests.standInFor = (real) => {
    const test = withKeywords(real, declareTest);
    const describe = withKeywords(real.describe, declareGroup);
    Object.assign(test, { test, it: test, describe, suite: describe });
    if (!wanted) for (const hook of HOOKS) test[hook] = () => undefined;
    for (const name of Object.keys(real).filter((name) => !(name in test)))
      Object.defineProperty(test, name, { enumerable: true, get: () => real[name] });
    return test;
  };
  return tests;
}
