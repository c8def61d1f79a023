import type { Harm } from './difference';
import type { Plan } from './plan';
import type { Verdict } from './result/execution';

/** What a command tells whoever is waiting for it. `ui/text/event-text.ts` puts it into words. */
export type RunEvent =
  /** Only for people to read: nothing may depend on its text. */
  | { type: 'step' | 'warning'; text: string }
  | { type: 'healthy-run'; count: number; testName?: string }
  /** The first execution with a serious outcome. `outcome` is also the id of its question. */
  | {
      type: 'finding';
      execution: string;
      outcome: string;
      verdict: Verdict;
      harm?: Harm;
      sentence: string;
    }
  /** `total` grows as the search finds more plans. `remainingMs` is an estimate. */
  | {
      type: 'execution';
      done: number;
      total: number;
      plan: Plan;
      verdict: Verdict;
      remainingMs: number;
    };
