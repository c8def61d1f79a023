/** Where a harm was done, whichever test showed it and whichever kind of fault. */
const placeOf = ({ harm, faults }) =>
  `${harm}: ${faults.map(({ request, from, to, operation }) => `${request}, ${from} → ${to} ${operation}`)}`;

/**
 * The executions of `thorough` whose harm `usual` lacks: it has neither that outcome, nor that harm
 * after a fault on that call. There is one for each such outcome.
 */
export function missedHarms(usual, thorough) {
  const harmful = ({ executions }) => executions.filter(({ harm }) => harm);
  const known = new Set(harmful(usual).flatMap((it) => [it.outcome, placeOf(it)]));
  const missed = harmful(thorough).filter(
    (it) => !known.has(it.outcome) && !known.has(placeOf(it)),
  );
  return [...new Map(missed.map((it) => [it.outcome, it])).values()];
}
