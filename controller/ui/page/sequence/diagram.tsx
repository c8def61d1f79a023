import type { VNode } from 'preact';
import { counted } from '../wording';
import { Arrow, injectionText, replyText } from './arrow';
import type { Fold, Level, Step, WorkSpan } from './steps';

/** With more lanes than this, the diagram scrolls sideways. */
const LANES_THAT_FIT = 13;
const NARROWEST_LANE = 44;
/** Past this, the lanes' names take turns on two lines. */
const LETTERS_THAT_FIT = 56;

interface Props {
  side: keyof Level;
  title: string;
  lanes: string[];
  levels: (Level | Fold)[];
  work: Map<Level, WorkSpan[]>;
  /** By the id of a call, the rows that it changed. */
  rows: Map<string, unknown[]>;
  selected?: string;
  onSelect(step: Step): void;
  onUnfold(): void;
}

export function Diagram(props: Props): VNode {
  const { side, title, lanes, levels, work, rows, selected, onSelect, onUnfold } = props;
  const wide = lanes.length > LANES_THAT_FIT;
  const crowded = lanes.some(({ length }) => length * lanes.length > LETTERS_THAT_FIT);
  const laneWidth = 100 / lanes.length;
  const positionOf = (lane: string): number => (lanes.indexOf(lane) + 0.5) * laneWidth;

  const draw = (level: Level | Fold): VNode => {
    if ('calls' in level) {
      return (
        <button type="button" class="step fold" onClick={onUnfold}>
          <span>{counted(level.calls, `${foldedKind(level, side)} call`)}</span>
        </button>
      );
    }
    const step = level[side];
    const { part } = (level.healthy ?? level.faulted) as Step;
    const shape = `step ${part} ${level.faulted?.call.change === 'injected' ? 'tall' : ''}`;
    const bars = work
      .get(level)
      ?.map(({ lane, span }) => (
        <span class={`work ${span}`} style={{ left: `${positionOf(lane)}%` }} />
      ));
    if (!step || (step.missing && part === 'reply'))
      return <div class={`${shape} gap`}>{bars}</div>;
    const { call } = step;
    const arrow = (
      <Arrow
        step={step}
        rows={rows.get(call.id)?.length}
        caller={positionOf(call.from)}
        callee={positionOf(call.to)}
        laneWidth={laneWidth}
      />
    );
    const classes = [
      `${shape} is-${changeOf(step)}`,
      part === 'reply' && !call.succeeded && 'unsuccessful',
      call.id === selected && 'selected',
    ];
    const shared = { class: classes.filter(Boolean).join(' '), onClick: () => onSelect(step) };
    // A call is one stop for the keyboard, and its request's name tells of the reply too.
    if (part === 'reply') {
      return (
        <div {...shared} aria-hidden="true">
          {bars}
          {arrow}
        </div>
      );
    }
    return (
      <button type="button" {...shared} aria-expanded={call.id === selected} title={call.label}>
        {bars}
        {arrow}
        <span class="unseen">{spoken(step)}</span>
      </button>
    );
  };

  return (
    <figure class={`diagram ${side} ${wide ? 'wide' : ''}`} aria-label={title}>
      <figcaption>{title}</figcaption>
      <div style={{ minWidth: wide ? `${lanes.length * NARROWEST_LANE}px` : undefined }}>
        <div class={crowded ? 'lanes crowded' : 'lanes'} aria-hidden="true">
          {lanes.map((lane) => (
            <div>
              <span title={lane}>{lane}</span>
            </div>
          ))}
        </div>
        <div class="steps" onKeyDown={moveFocus}>
          {lanes.map((lane) => (
            <span class="lifeline" style={{ left: `${positionOf(lane)}%` }} />
          ))}
          {levels.map(draw)}
        </div>
      </div>
    </figure>
  );
}

function foldedKind({ early, missing }: Fold, side: keyof Level): string {
  if (missing) return side === 'faulted' ? 'missing' : 'further';
  return early ? 'earlier' : 'unchanged';
}

function changeOf({ call, part, missing }: Step): string {
  if (missing) return 'missing';
  return call.change === 'changed' && part === 'request' ? 'same' : call.change;
}

/** What the arrows show, for a screen reader. */
function spoken({ call, missing }: Step): string {
  const way = `${call.from} to ${call.to}`;
  if (missing) return way;
  const fault = injectionText(call)?.replace(',', '');
  return [way, replyText(call), fault, call.change === 'changed' && 'changed']
    .filter(Boolean)
    .join(', ');
}

function moveFocus(event: KeyboardEvent): void {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by) return;
  event.preventDefault();
  const buttons = [...(event.currentTarget as HTMLElement).querySelectorAll('button')];
  buttons[buttons.indexOf(event.target as HTMLButtonElement) + by]?.focus();
}
