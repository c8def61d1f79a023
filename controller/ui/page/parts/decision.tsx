import type { VNode } from 'preact';
import type { DecisionResult } from '../../../model/result/decision';
import { moment } from '../wording';
import { Badge } from './icon';
import { Note } from './layout';

export const CHANGES = { app: 'The app', test: 'The test', both: 'The app and the test' };

export function Decision({ decision }: { decision: DecisionResult }): VNode {
  const { answer, requirement, reason, by, agent, at, change, edited, file, problem } = decision;
  return (
    <div class="stack">
      <Badge state={answer === 'allow' ? 'allowed' : 'forbidden'} />
      <p>{requirement}</p>
      <blockquote>{reason}</blockquote>
      <p class="about">
        {by}
        {agent && ` through ${agent}`}, {edited ? 'then edited by hand' : moment(at)}.
        {change && ` ${CHANGES[change]} must change.`}
        <br />
        <code>{file}</code>
      </p>
      {problem && <Note tone="inconclusive">{problem.sentence}</Note>}
    </div>
  );
}
