import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { RunResult } from '../../../model/result/run';
import { plansOf } from '../../text/plans';
import { FaultGrid } from '../parts/fault-grid';
import { Section } from '../parts/layout';
import { ServiceMap } from '../parts/service-map';
import { Tally } from '../parts/tally';
import { counted } from '../wording';
import { BlindSpots } from './run';

export function CoverageView({ result }: { result: RunResult }): VNode {
  const plans = useMemo(() => plansOf(result), [result]);
  const sizes = [...new Set(plans.map(({ faults }) => faults.length))].sort((a, b) => a - b);
  const [chosen, setChosen] = useState<number>();
  const size = chosen ?? sizes[0] ?? 1;
  const shown = plans.filter(({ faults }) => faults.length === size);
  return (
    <div class="columns">
      <div class="head stack">
        <h1>Coverage</h1>
        <p class="about">Bound: {result.bound.sentence}.</p>
      </div>
      <div class="body">
        <Section title="Calls against faults">
          {sizes.length > 1 && (
            <div class="toolbar" role="group" aria-label="Faults in a plan">
              {sizes.map((each) => (
                <button
                  type="button"
                  class="button"
                  aria-pressed={each === size}
                  onClick={() => setChosen(each)}
                >
                  {counted(each, 'fault')}
                </button>
              ))}
            </div>
          )}
          <Tally plans={shown} filter={{ size: `${size}` }} />
          <FaultGrid plans={shown} size={size} result={result} />
        </Section>
      </div>
      <div class="side last">
        <Section title="Services">
          <ServiceMap result={result} plans={plans} />
        </Section>
        <BlindSpots result={result} />
      </div>
    </div>
  );
}
