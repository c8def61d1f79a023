import type { ProtocolName } from '../../../../wire/call';
import { traitsOf } from '../../../../wire/protocols';
import type { CallDetail } from '../../../model/result/detail';

/** One arrow of a diagram. */
export interface Step {
  call: CallDetail;
  part: 'request' | 'reply';
  /** A healthy call, drawn where it would have happened. */
  missing?: boolean;
}

/** The steps that stand level with each other in the two diagrams. */
export interface Level {
  healthy?: Step;
  faulted?: Step;
}

/** Levels that are left out. */
export interface Fold {
  calls: number;
  /** They came before the fault. */
  early: boolean;
  /** They did not happen. Any that are neither are unchanged. */
  missing?: boolean;
}

/** A stretch of a lane in which its service is handling a call. */
export interface WorkSpan {
  lane: string;
  span: 'starts' | 'goes-on' | 'ends';
}

const CONTEXT = 4;
const SHORTEST_FOLD = 8;

/** In the order that they happened. Where times are equal, a call encloses those that it caused. */
export function stepsOf(calls: CallDetail[]): Step[] {
  const children = new Map<string | null, CallDetail[]>(calls.map(({ id }) => [id, []]));
  const roots: CallDetail[] = [];
  for (const call of calls) (children.get(call.parent) ?? roots).push(call);
  const walk = (call: CallDetail): Step[] => [
    { call, part: 'request' },
    ...(children.get(call.id) ?? []).flatMap(walk),
    { call, part: 'reply' },
  ];
  const timeOf = ({ call, part }: Step): number => (part === 'request' ? call.startMs : call.endMs);
  return roots.flatMap(walk).sort((a, b) => timeOf(a) - timeOf(b));
}

/** Lines up two executions as a diff does, keeping the order of each. */
export function align(healthy: Step[], faulted: Step[]): Level[] {
  const keyOf = ({ call, part }: Step): string => `${part} ${call.id}`;
  const healthyAt = new Map(healthy.map((step, index) => [keyOf(step), index]));
  const happened = new Set(faulted.map(keyOf));
  const alone = (step: Step): Level =>
    happened.has(keyOf(step))
      ? { healthy: step }
      : { healthy: step, faulted: { ...step, missing: true } };

  const levels: Level[] = [];
  let next = 0;
  for (const step of faulted) {
    const match = healthyAt.get(keyOf(step)) ?? -1;
    if (match < next) {
      levels.push({ faulted: step });
      continue;
    }
    levels.push(...healthy.slice(next, match).map(alone));
    levels.push({ healthy: healthy[match], faulted: step });
    next = match + 1;
  }
  return [...levels, ...healthy.slice(next).map(alone)];
}

/**
 * Replaces long stretches in which nothing differs, and all that led up to the fault, so that the
 * diagram opens there. The requests that the faulted call was made for always stay, and so do those
 * that were harmed. A failed request may skip hundreds of statements, which would bury its reply.
 */
export function foldUnchanged(levels: Level[]): (Level | Fold)[] {
  const firstHeld = levels.findIndex(({ faulted }) => faulted?.call.held);
  const firstFault =
    firstHeld < 0 ? levels.findIndex(({ faulted }) => faulted?.call.fault) : firstHeld;
  const kept = faultsAndTheirCauses(levels);
  const folded: (Level | Fold)[] = [];
  let stretch: Level[] = [];
  let isSkipped = false;
  const endStretch = (end: number): void => {
    const head = end <= firstFault ? 0 : CONTEXT;
    const tail = end < firstFault ? stretch.length : Math.max(head, stretch.length - CONTEXT);
    const middle = stretch.slice(head, tail);
    const calls = middle.filter(({ faulted }) => faulted?.part === 'request').length;
    if (middle.length < SHORTEST_FOLD) folded.push(...stretch);
    else
      folded.push(
        ...stretch.slice(0, head),
        { calls, early: head === 0, missing: isSkipped || undefined },
        ...stretch.slice(tail),
      );
    stretch = [];
  };
  for (const [index, level] of levels.entries()) {
    const { call, missing } = level.faulted ?? {};
    const isPlain = index < firstFault || !call || (call.change === 'same' && !missing);
    const isDetail = !isPlain && !!missing && !!call && !leavesTheApp(call);
    if (isPlain ? !kept.has(call?.id ?? '') : isDetail) {
      if (call && isDetail !== isSkipped) endStretch(index);
      if (call) isSkipped = isDetail;
      stretch.push(level);
    } else {
      endStretch(index);
      folded.push(level);
    }
  }
  endStretch(levels.length);
  return folded;
}

const leavesTheApp = ({ parent, write, protocol }: CallDetail): boolean =>
  parent === null || (write === true && !traitsOf(protocol as ProtocolName).statements);

function faultsAndTheirCauses(levels: Level[]): Set<string> {
  const calls = levels.flatMap(({ faulted }) => faulted?.call ?? []);
  const parents = new Map(calls.map(({ id, parent }) => [id, parent]));
  const lineOf = (id?: string | null): string[] => (id ? [id, ...lineOf(parents.get(id))] : []);
  return new Set(
    calls
      .filter(({ fault, held, harmed }) => fault ?? held ?? harmed)
      .flatMap(({ id }) => lineOf(id)),
  );
}

/** The work under way at each level of one diagram. A call that never arrived causes none. */
export function workOf(levels: Level[], side: keyof Level): Map<Level, WorkSpan[]> {
  const open = new Set<CallDetail>();
  const workAt = ({ [side]: step }: Level): WorkSpan[] => {
    const own = step?.missing || step?.call.fault?.phase === 'before' ? undefined : step;
    if (own) open.delete(own.call);
    const work = [...open].map(({ to }): WorkSpan => ({ lane: to, span: 'goes-on' }));
    if (!own) return work;
    if (own.part === 'request') open.add(own.call);
    return [...work, { lane: own.call.to, span: own.part === 'request' ? 'starts' : 'ends' }];
  };
  return new Map(levels.map((level) => [level, workAt(level)]));
}
