import type { Target } from '../../../wire/arming';
import type { Content } from '../../../wire/content';
import { REDACTED } from '../../../wire/redaction';
import type { Call, CallName, CallPath, ExactNames, PathStep } from '../../model/call';
import { canonical } from '../../model/fingerprint';
import { groupBy, uniqueBy } from '../../model/group';
import type { Fault } from '../../model/plan';
import { withApiName } from './api-names';
import { withOtherColumns } from './columns';
import { agreesWithDigest, digestOfContent } from './content-digest';
import { nameCall, shapeKey } from './name';
import { escapePattern, fitsTemplate, grammarOf, patternOf, PROSE } from './template';

/** An execution's calls, for walking up and down. */
export class CallTree {
  private readonly byId: Map<string, Call>;
  private readonly byParent: Map<string | null, Call[]>;
  private readonly paths = new Map<Call, CallPath>();
  private readonly operations = new Map<string | null, Call[]>();

  constructor(readonly calls: Call[]) {
    this.byId = new Map(calls.map((call) => [call.id, call]));
    this.byParent = groupBy(calls, ({ parent }) => parent);
    for (const [parent, siblings] of this.byParent) {
      this.operations.set(parent, uniqueBy(siblings, shapeKey));
    }
  }

  get(id: string | null): Call | undefined {
    return id === null ? undefined : this.byId.get(id);
  }

  childrenOf(id: string | null): Call[] {
    return this.byParent.get(id) ?? [];
  }

  descendantsOf(id: string): Call[] {
    return this.childrenOf(id).flatMap((child) => [child, ...this.descendantsOf(child.id)]);
  }

  pathTo(call: Call): CallPath {
    const known = this.paths.get(call);
    if (known) return known;
    const parent = this.get(call.parent);
    const except = (this.operations.get(call.parent) ?? [])
      .filter(({ to, operation }) => to === call.to && operation !== call.operation)
      .map(({ operation }) => operation)
      .filter((operation) => fitsTemplate(grammarOf(call.protocol), call.operation, operation));
    const exceptContent = this.narrowerContents(call);
    const step: PathStep = {
      ...nameCall(call.parent, call),
      // The id of a name that holds a secret cannot be made again from what is stored.
      id: call.id,
      ...(except.length > 0 && { except }),
      ...(exceptContent.length > 0 && { exceptContent }),
      ...(call.hint && { hint: call.hint }),
    };
    const path = [...(parent ? this.pathTo(parent) : []), step];
    this.paths.set(call, path);
    return path;
  }

  /**
   * Finds a stored path among today's calls. A repair that adds or removes a sibling changes
   * which content discriminates, and so the id, of a call that is still the same call.
   */
  rebind(stored: CallPath): CallPath {
    let path: CallPath = [];
    for (const [depth, step] of stored.entries()) {
      const parent = path.at(-1)?.id ?? null;
      const keepsId = parent === (stored[depth - 1]?.id ?? null) && hasGaps(step);
      const same = keepsId ? step : { ...step, ...nameCall(parent, step) };
      const found =
        this.get(same.id) ??
        this.onlyMatch(parent, step) ??
        withOtherColumns(step, this.childrenOf(parent)) ??
        withApiName(step, this.childrenOf(parent));
      if (found?.occurrence === step.occurrence) path = this.pathTo(found);
      else
        path = [
          ...path,
          found
            ? { ...same, ...nameCall(parent, { ...found, occurrence: step.occurrence }) }
            : same,
        ];
    }
    return path;
  }

  /** A login as `{id}@example.com` is another call than one as `admin@example.com`, which it would match. */
  private narrowerContents(call: Call): Content[] {
    const fits = (wide: Content, narrow: Content): boolean =>
      Object.entries(wide).every(([field, it]) => fitsTemplate(PROSE, it, narrow[field] ?? ''));
    if (!Object.values(call.discriminator).some((value) => value.includes('{'))) return [];
    const contents = this.childrenOf(call.parent)
      .filter((other) => shapeKey(other) === shapeKey(call) && !hasGaps(other))
      .map(({ discriminator }) => discriminator)
      .filter((other) => fits(call.discriminator, other) && !fits(other, call.discriminator));
    return uniqueBy(contents, canonical);
  }

  private onlyMatch(parent: string | null, step: PathStep): Call | undefined {
    const known = digestOfContent({ ...step.hint, ...step.discriminator }, step.hintDigest);
    const matches = this.childrenOf(parent).filter(
      (call) =>
        shapeKey(call) === shapeKey(step) &&
        call.occurrence === 1 &&
        agreesWithDigest(call.discriminator, known) &&
        agrees(step.discriminator, { ...call.hint, ...call.discriminator }),
    );
    return matches.length === 1 ? matches[0] : undefined;
  }
}

const hasGaps = ({ operation, discriminator }: CallName): boolean =>
  JSON.stringify([operation, discriminator]).includes(REDACTED);

const agrees = (required: Content, known: Content): boolean =>
  Object.entries(required).every(([field, value]) => (known[field] ?? '') === value);

/** What sidecars must match to land these faults. */
export function targetsOf(faults: Fault[], exact: ExactNames = {}): Target[] {
  const targets = new Map<string, Target>();
  const add = (path: CallPath, role: Partial<Target> = {}): string => {
    path.forEach((step, depth) => {
      const target = targets.get(step.id) ?? targetOf(step, path[depth - 1]?.id ?? null, exact);
      targets.set(step.id, depth === path.length - 1 ? { ...target, ...role } : target);
    });
    return (path.at(-1) as PathStep).id;
  };
  for (const { kind, path, staging: { second, hold } = {} } of faults) {
    add(path, { fault: kind, ...(second && { second }) });
    if (!hold) continue;
    const { path: held, passing, ...terms } = hold;
    add(held, { hold: { ...terms, passing: passing?.map((other) => add(other)) } });
  }
  return [...targets.values()];
}

/** Where the exact name is not known, a gap stands for any text. */
function targetOf(step: PathStep, parent: string | null, exact: ExactNames): Target {
  const { id, from, to, protocol, occurrence } = step;
  const grammar = grammarOf(protocol);
  const { operation, discriminator } = exact[id] ?? step;
  const widen = (pattern: string): string =>
    exact[id] ? pattern : pattern.replaceAll(escapePattern(REDACTED), '.+');
  const patternsOf = (content: Content): Content =>
    Object.fromEntries(
      Object.entries(content).map(([field, value]) => [field, widen(patternOf(PROSE, value))]),
    );
  const except = (step.except ?? []).flatMap((shown) => [
    shown,
    ...Object.values(exact).flatMap((it) => (it.shownOperation === shown ? it.operation : [])),
  ]);
  return {
    id,
    parent,
    from,
    to,
    protocol,
    occurrence,
    operation: widen(patternOf(grammar, operation)),
    except: [...new Set(except)].map((other) => patternOf(grammar, other)),
    content: patternsOf(discriminator),
    exceptContent: step.exceptContent?.map(patternsOf),
  };
}
