import { isStoodIn } from '../../../../wire/outside';
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Attribution, Message, Reply } from '../../../../wire/call';
import type { CallDetail } from '../../../model/result/detail';
import { Code } from '../parts/code';
import { Icon } from '../parts/icon';
import { Facts, Note } from '../parts/layout';
import { counted, duration } from '../wording';
import { injectionText } from './arrow';
import type { Step } from './steps';

const ATTRIBUTIONS: Record<Attribution, string> = {
  header: "It carried Heckler's header",
  trace: 'It carried the trace context of a marked request',
  message: 'Message: it delivers the message or job that its parent queued',
  value: "Value: it came later, and carries an id or an address from its parent's work",
  elimination: 'Elimination: it came later, and the idle stack makes no such call',
  inferred: 'Inferred: it left while its service was handling a marked request',
  assumed: 'Assumed: the test marks none of its requests',
};

const WITHOUT_REPLY = {
  reset: 'A cut connection, and no reply.',
  abandoned: 'Nothing. It gave up waiting.',
  'hold-limit': 'Nothing. It never gave up, so Heckler cut the connection at the hold limit.',
  unfinished: 'Nothing yet. The call was still running when the execution ended.',
};

/** One call in full. It leaves the diagrams usable, and gives the focus back when it closes. */
export function Inspector({
  step: { call, missing },
  healthy,
  onClose,
  children,
}: {
  step: Step;
  healthy?: CallDetail;
  onClose: () => void;
  children?: ComponentChildren;
}): VNode {
  const panel = useRef<HTMLDivElement>(null);
  const opener = useRef(document.activeElement as HTMLElement | null);
  const close = (): void => {
    opener.current?.focus({ preventScroll: true });
    onClose();
  };
  useLayoutEffect(() => {
    document.querySelector('.step.selected')?.scrollIntoView({ block: 'nearest' });
    panel.current?.focus({ preventScroll: true });
    const closeOnEscape = ({ key }: KeyboardEvent): void => {
      if (key === 'Escape') close();
    };
    addEventListener('keydown', closeOnEscape);
    return () => removeEventListener('keydown', closeOnEscape);
  }, []);

  const { from, to, fault, reply, substitute, ending } = call;
  return (
    <div class="inspector" role="dialog" aria-labelledby="inspected" tabIndex={-1} ref={panel}>
      <div class="inspector-head">
        <h2 id="inspected">
          <small>
            {from} → {to} · {call.protocol}
          </small>{' '}
          {call.label}
        </h2>
        <button type="button" class="icon-button" aria-label="Close" onClick={close}>
          <Icon name="failed" />
        </button>
      </div>
      <div class="inspector-body" tabIndex={0}>
        {missing && (
          <Note tone="failed">
            This call did not happen. Here it is as the healthy execution made it.
          </Note>
        )}
        {(fault ?? call.held) && (
          <div class="note is-injected">
            <Icon name="fault" />
            <div>
              <strong>{injectionText(call)}.</strong> The call{' '}
              {fault?.description ??
                'gets its reply only once the second request has ended, or has to wait'}
              .
            </div>
          </div>
        )}
        {children}
        {ending !== 'replied' && <Part title={`What ${from} got`} text={WITHOUT_REPLY[ending]} />}
        {substitute && <Part title={`What ${from} got instead`} message={substitute} />}
        <Part
          title={
            reply && isStoodIn(reply)
              ? `What Heckler answered for ${to}, which did not get this call`
              : `What ${to} ${substitute || ending !== 'replied' ? 'really ' : ''}answered`
          }
          message={reply}
          text={fault?.phase === 'before' ? 'Nothing. The request never reached it.' : 'Nothing.'}
        />
        {call.change === 'changed' && healthy && (
          <Part title="What it answered when healthy" message={healthy.reply} text="Nothing." />
        )}
        <Part title="Request" line={call.actual} message={call.request} />
        <Facts
          of={[
            ['Started', `${duration(call.startMs)} after the first call`],
            ['Took', duration(call.endMs - call.startMs)],
            ['Attribution', ATTRIBUTIONS[call.attribution]],
            ['Identity', call.indistinguishable && 'Only its order tells it from a sibling'],
            ['Id', <code>{call.id}</code>],
          ]}
        />
      </div>
    </div>
  );
}

/** A message, or the text that says why there is none. */
function Part(props: {
  title: string;
  message?: Message | Reply | null;
  line?: string;
  text?: string;
}): VNode {
  const { title, message, line, text } = props;
  return (
    <section>
      <h3>
        {title} {message && 'result' in message && <span class="result">{message.result}</span>}
      </h3>
      {line && <code>{line}</code>}
      {message ? <Content message={message} /> : <p>{text}</p>}
    </section>
  );
}

function Content({ message: { headers, body, size, truncated } }: { message: Message }): VNode {
  return (
    <>
      {body === '' ? <p class="about">No body.</p> : <Code text={indented(body)} />}
      {truncated && <p class="about">Only the start of {counted(size, 'byte')} was kept.</p>}
      {headers.length > 0 && (
        <details>
          <summary>{counted(headers.length, 'header')}</summary>
          <Code text={headers.map(([name, value]) => `${name}: ${value}`).join('\n')} />
        </details>
      )}
    </>
  );
}

/** Indents JSON, unless parsing would alter it, as it does a long number or a repeated key. */
function indented(body: string): string {
  try {
    const data: unknown = JSON.parse(body);
    return JSON.stringify(data) === body.trim() ? JSON.stringify(data, null, 2) : body;
  } catch {
    return body;
  }
}
