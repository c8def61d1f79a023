import type { Coverage } from '../../analysis/judge/coverage';
import { judgeExecution, sentenceOf } from '../../analysis/judge/judged';
import { harmOf, topicId } from '../../analysis/outcome/outcome-id';
import type { Execution } from '../../model/execution';
import type { Context } from '../../runtime/context';

/** Tells of each serious outcome once, as soon as an execution has it. */
export class FindingEvents {
  private readonly told = new Set<string>();

  constructor(
    private readonly coverage: Coverage,
    private readonly emit: Context['emit'],
  ) {}

  noteTold({ outcome }: Execution): void {
    this.told.add(topicId(outcome));
  }

  /** Returns whether it was told of. */
  consider(execution: Execution): boolean {
    const judged = judgeExecution(execution, this.coverage);
    const { verdict, outcome } = judged;
    if (verdict !== 'forbidden' && verdict !== 'failed' && verdict !== 'question') return false;
    const harm = harmOf(judged.execution.outcome);
    const isSerious =
      verdict === 'forbidden' ||
      (harm !== undefined && harm !== 'clean-failure' && !judged.onlyRecords);
    const topic = topicId(execution.outcome);
    if (!isSerious || this.told.has(topic)) return false;

    this.told.add(topic);
    const sentence = sentenceOf(judged);
    this.emit({ type: 'finding', execution: execution.id, outcome, verdict, harm, sentence });
    return true;
  }
}
