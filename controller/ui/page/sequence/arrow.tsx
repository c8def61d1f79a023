import type { ComponentChildren, VNode } from 'preact';
import type { CallDetail } from '../../../model/result/detail';
import { Icon } from '../parts/icon';
import { counted } from '../wording';
import type { Step } from './steps';

const ENDINGS = {
  reset: 'connection cut',
  abandoned: 'gave up waiting',
  'hold-limit': 'cut at the hold limit',
  unfinished: 'still running',
};

const PHASES = { before: 'before the work', after: 'after the work' };

/** What Heckler did to a call, in a few words. */
export function injectionText({ fault, held }: CallDetail): string | undefined {
  if (held) return `${fault?.kind ?? 'race'}, held until here`;
  if (fault?.forcesOrder) return `${fault.kind}, first request`;
  return fault && `${fault.kind}, ${PHASES[fault.phase]}`;
}

/** Positions are percentages of the diagram's width. */
interface Way {
  step: Step;
  /** How many its call changed. */
  rows?: number;
  caller: number;
  callee: number;
  laneWidth: number;
}

export function Arrow(way: Way): VNode {
  return way.step.part === 'request' ? <RequestArrow {...way} /> : <ReplyArrow {...way} />;
}

function RequestArrow(way: Way): VNode {
  const { step, caller, callee } = way;
  const { call, missing } = step;
  const stopped = call.fault?.phase === 'before';
  const end = stopped ? faultPoint(way) : callee;
  return (
    <>
      <Line from={caller} to={end} />
      {stopped && <Mark at={end} />}
      <Label at={Math.min(caller, callee)}>
        <span class="step-name">{call.label}</span>
        {way.rows && <span class="tag">{counted(way.rows, 'row')}</span>}
        {call.delivery && <span class="tag">delivery</span>}
        {call.callback && <span class="tag">callback</span>}
        {missing && <span class="tag">missing</span>}
        {call.change === 'added' && (
          <span class="tag">{call.second ? 'second request' : 'added'}</span>
        )}
        {call.held && <span class="tag solid">held</span>}
        {call.fault?.forcesOrder && !call.held && <span class="tag solid">first request</span>}
      </Label>
    </>
  );
}

function ReplyArrow(way: Way): VNode {
  const {
    step: { call },
    caller,
    callee,
  } = way;
  const { reply, ending, change, held } = call;
  const fault = call.fault?.forcesOrder ? undefined : call.fault;
  const injection = injectionText(call);
  const point = faultPoint(way);
  return (
    <>
      {fault?.phase === 'after' && reply && <Line from={callee} to={point} />}
      {ending === 'replied' && <Line from={fault ? point : callee} to={caller} />}
      {(held || fault?.phase === 'after') && <Mark at={point} />}
      <Label at={Math.min(caller, callee)}>
        <span class="step-name">{replyText(call)}</span>
        {change === 'changed' && <span class="tag">changed</span>}
        {injection && <span class="tag solid">{injection}</span>}
      </Label>
    </>
  );
}

/** What the caller got, after what the dependency really answered if the two differ. */
export function replyText({ reply, substitute, ending, result }: CallDetail): string {
  const got = ending === 'replied' ? result : ENDINGS[ending];
  return reply && (substitute || ending !== 'replied') ? `${reply.result} → ${got}` : got;
}

/** Just short of the callee, so that the mark is not taken for another lane's. */
function faultPoint({ caller, callee, laneWidth }: Way): number {
  return callee + Math.sign(caller - callee) * laneWidth * 0.4;
}

function Line({ from, to }: { from: number; to: number }): VNode {
  return (
    <span
      class={`line ${to < from ? 'leftwards' : 'rightwards'}`}
      style={{ left: `${Math.min(from, to)}%`, width: `${Math.abs(to - from)}%` }}
    />
  );
}

function Mark({ at }: { at: number }): VNode {
  return (
    <span class="mark" style={{ left: `${at}%` }}>
      <Icon name="fault" />
    </span>
  );
}

/** Starts at its arrow. It is cut short at the edge, or moves left where too little would remain. */
function Label({ at, children }: { at: number; children: ComponentChildren }): VNode {
  return (
    <span class="label" style={{ '--at': `${at}%` }}>
      <span class="label-text">{children}</span>
    </span>
  );
}
