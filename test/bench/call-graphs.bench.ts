// Executions on the nine call graphs, with and without pruning, as real services behind real proxies.
import { EXPECTED, exploreCallGraph } from '../support/call-graphs';

export default async function callGraphs() {
  const figures = [];
  for (const [app, { everyPlan, paths, atMost }] of Object.entries(EXPECTED)) {
    const [every, reduced] = [
      await exploreCallGraph(app, '--no-prune'),
      await exploreCallGraph(app),
    ];
    const figure = (measure, run, target, met) => ({
      measure: `${app}, ${measure}`,
      value: `${run.executions} executions, ${run.paths} paths`,
      target: `${target}, ${paths} paths`,
      met: met && run.paths === paths && run.unfired === 0,
    });
    figures.push(
      figure('every plan', every, `exactly ${everyPlan}`, every.executions === everyPlan),
      figure('pruned', reduced, `at most ${atMost}`, reduced.executions <= atMost),
    );
  }
  return figures;
}
