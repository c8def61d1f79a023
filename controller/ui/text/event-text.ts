import { testOf } from '../../analysis/search/plan';
import { briefPlanPhrase } from '../../analysis/wording/sentences';
import type { RunEvent } from '../../model/run-event';

const ofTest = (name: string | undefined, word = 'of'): string =>
  name === undefined ? '' : ` ${word} "${name}"`;

export function eventText(event: RunEvent): string {
  switch (event.type) {
    case 'step':
      return event.text;
    case 'warning':
      return `Warning: ${event.text}`;
    case 'healthy-run':
      return `Healthy run ${event.count}${ofTest(event.testName)}: passed.`;
    case 'finding':
      return `${event.verdict === 'forbidden' ? 'Forbidden' : 'Found'}: ${event.sentence} (heckler show ${event.execution})`;
    case 'execution':
      return `[${event.done}/${event.total}] ${event.verdict.padEnd(12)} ${briefPlanPhrase(event.plan)}${ofTest(testOf(event.plan), 'in')}`;
  }
}
