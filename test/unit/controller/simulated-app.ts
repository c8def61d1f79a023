// Call graphs that run as plain functions, so that the search can be tested with no network.
import fc from 'fast-check';
import { nameCall } from '../../../controller/analysis/identity/name';
import { explore } from '../../../controller/analysis/search/explore';
import { callOf, planId } from '../../../controller/analysis/search/plan';
import { parseFault } from '../../../wire/faults';

export const KINDS = ['error:500', 'error:503', 'reply-lost'];

/**
 * A step calls a service, whose own steps are `inner`. `on` says what follows each result other than
 * success: `hard` ends the request, `soft` carries on, `retry` tries once more, and `fallback` takes
 * the fallback's steps.
 */
export const graphs = (deepest) => {
  const reaction = fc.constantFrom('hard', 'soft', 'retry', 'fallback');
  const on = fc.oneof(
    reaction.map((same) => ({ 500: same, 503: same, reset: same })),
    fc.record({ 500: reaction, 503: reaction, reset: reaction }),
  );
  const steps = (depth, spare, most) =>
    fc.array(
      fc.record({
        write: fc.boolean(),
        on,
        inner: depth > 1 ? fc.oneof(fc.constant([]), steps(depth - 1, 0, 2)) : fc.constant([]),
        fallback: spare > 0 ? steps(1, spare - 1, 1) : fc.constant([]),
      }),
      { minLength: 1, maxLength: most },
    );
  return steps(deepest, 1, deepest > 1 ? 2 : 3);
};

/** Runs the graph, asking `faultAt` what to inject at each call in turn. */
function simulate(graph, faultAt, plan = []) {
  const calls = [];
  const written = {};
  let clock = 0;

  const call = (parent, to, { write, inner }, occurrence) => {
    const shape = {
      from: parent?.to ?? 'test',
      to,
      protocol: 'http',
      operation: 'POST /',
      discriminator: {},
      occurrence,
    };
    const made = {
      ...nameCall(parent?.id ?? null, shape),
      parent: parent?.id ?? null,
      write,
      startMs: clock++,
    };
    calls.push(made);
    made.fault = parent ? faultAt(made) : undefined;
    const done = !made.fault || parseFault(made.fault).phase === 'after';
    if (done && write) (written[to] ??= []).push('row');
    const served = done && take(inner, made, to);
    const injected = made.fault && (made.fault.split(':')[1] ?? 'reset');
    return Object.assign(made, { result: injected ?? (served ? '200' : '503'), endMs: clock++ })
      .result;
  };
  const take = (steps, parent, prefix) =>
    steps.every((step, index) => {
      const to = `${prefix}.${index}`;
      const result = call(parent, to, step, 1);
      if (result === '200' || step.on[result] === 'soft') return true;
      if (step.on[result] === 'retry') return call(parent, to, step, 2) === '200';
      return step.on[result] === 'fallback' && take(step.fallback, parent, `${to}f`);
    });

  const got =
    call(null, 'app', { write: false, inner: graph }, 1) === '200' ? 'success' : 'server-error';
  const outcome = { customer: [{ request: 'app', got }], observations: written };
  return {
    id: planId(plan),
    plan,
    calls,
    outcome,
    troubles: [],
    test: { result: 'passed', failedChecks: [] },
  };
}

export const runPlan = (graph, plan) =>
  simulate(graph, ({ id }) => plan.find((fault) => callOf(fault).id === id)?.kind, plan);

export const boundOf = (changes) => ({
  faults: KINDS,
  protocols: ['http'],
  maxFaults: 'all',
  prune: true,
  services: [],
  operations: [],
  ...changes,
});

/** Drives the real search to its end, smallest plans first, as a run does. */
export function search(graph, changes = {}) {
  const executions = new Map([['healthy', runPlan(graph, [])]]);
  for (;;) {
    const exploration = explore(executions, boundOf(changes));
    const [first] = exploration.pending;
    if (!first) return { ...exploration, executions };
    for (const plan of exploration.pending.filter(({ length }) => length === first.length)) {
      executions.set(planId(plan), runPlan(graph, plan));
    }
  }
}

/** Every way that the graph can run, found without the search: an odometer over its choices. */
export function everyExecution(graph, most = Infinity) {
  const executions = [];
  for (let choices = []; executions.length < most;) {
    let at = 0;
    executions.push(simulate(graph, () => [undefined, ...KINDS][(choices[at++] ??= 0)]));
    while (choices.at(-1) === KINDS.length) choices.pop();
    if (choices.length === 0) break;
    choices = choices.with(-1, choices.at(-1) + 1);
  }
  return executions;
}
