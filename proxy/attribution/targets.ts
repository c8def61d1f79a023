import type { Target } from '../../wire/arming';
import type { CallShape } from '../../wire/call';
import type { Content } from '../../wire/content';
import { type FaultKind, parseFault } from '../../wire/faults';
import { MOST_REFUSALS } from '../../wire/faults/outage';
import { now } from '../recording/clock';
import type { PlannedFault } from '../recording/tracked-call';
import { anchored } from './patterns';

/** The call that caused another. */
export interface Parent {
  key: string;
  target?: string;
}

export interface Match {
  /** The target that the call matched. */
  target?: string;
  planned?: PlannedFault;
}

type ContentPattern = [field: string, expected: RegExp][];

const compiled = (content: Record<string, string>): ContentPattern =>
  Object.entries(content).map(([field, pattern]) => [field, anchored(pattern)]);

class Matcher {
  readonly fault: FaultKind | null;
  readonly readsBody: boolean;
  matchedAt = Infinity;
  private readonly operation: RegExp;
  private readonly except: RegExp[];
  private readonly content: ContentPattern;
  private readonly exceptContent: ContentPattern[];
  private readonly fitsByParent = new Map<string | undefined, number>();

  constructor(readonly target: Target) {
    this.fault = target.fault === undefined ? null : parseFault(target.fault);
    this.operation = anchored(target.operation);
    this.except = target.except.map(anchored);
    this.content = compiled(target.content);
    this.exceptContent = (target.exceptContent ?? []).map(compiled);
    this.readsBody = this.content.some(([field]) => field.startsWith('body'));
  }

  fitsShape({ from, to, protocol, operation }: CallShape): boolean {
    return (
      from === this.target.from &&
      to === this.target.to &&
      protocol === this.target.protocol &&
      this.operation.test(operation) &&
      !this.except.some((other) => other.test(operation))
    );
  }

  /** Counts the call if it fits, and gives its occurrence under its parent; otherwise 0. */
  count(shape: CallShape, parent: Parent | null, content: () => Content): number {
    const hasContent = (pattern: ContentPattern): boolean =>
      pattern.every(([field, expected]) => expected.test(content()[field] ?? ''));
    const fits =
      this.target.parent === (parent === null ? null : parent.target) &&
      this.fitsShape(shape) &&
      hasContent(this.content) &&
      !this.exceptContent.some(hasContent);
    if (!fits) return 0;
    const occurrence = (this.fitsByParent.get(parent?.key) ?? 0) + 1;
    this.fitsByParent.set(parent?.key, occurrence);
    return occurrence;
  }
}

/** Recognises the calls that one execution's plan names. */
export class Targets {
  private readonly matchers: Matcher[];

  constructor(
    targets: Target[],
    private readonly holdLimitMs = Infinity,
  ) {
    this.matchers = targets.map((target) => new Matcher(target));
  }

  needBody(shape: CallShape): boolean {
    return this.matchers.some((matcher) => matcher.readsBody && matcher.fitsShape(shape));
  }

  /** Call this once for each call, in the order in which they start. */
  match(shape: CallShape, parent: Parent | null, readContent: () => Content): Match {
    const match: Match = {};
    let content: Content | undefined;
    for (const matcher of this.matchers) {
      const { fault, target } = matcher;
      const occurrence = matcher.count(shape, parent, () => (content ??= readContent()));
      if (occurrence === target.occurrence && match.target === undefined) {
        match.target = target.id;
        matcher.matchedAt = now();
        if (fault) match.planned = { fault, by: target.id };
      } else if (occurrence > target.occurrence && fault?.definition.persistent) {
        const lasts =
          occurrence < target.occurrence + MOST_REFUSALS &&
          now() < matcher.matchedAt + this.holdLimitMs;
        if (lasts) match.planned ??= { fault, by: target.id };
      }
    }
    return match;
  }
}
