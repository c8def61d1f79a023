import type { VNode } from 'preact';
import type { PolicyOffer } from '../../../model/result/decision';
import { useSource } from '../source/source';
import { AnswerForm } from './answer-form';
import { Command } from './code';

export function Offer({ offer }: { offer: PolicyOffer }): VNode {
  const { answers } = useSource();
  const { harm, answer, sentence, command } = offer;
  return (
    <details class="card offer">
      <summary>{sentence}</summary>
      {answers ? (
        <AnswerForm
          subject={harm}
          choices={[{ answer, meaning: sentence }]}
          button="Allow every such error, now and later"
          record={async (given) => void (await answers.policy({ ...given, harm }))}
        />
      ) : (
        <Command text={command} />
      )}
    </details>
  );
}
