// What became of one entry request, in a clause.
import type { EffectDifference, RequestDifference } from '../../model/difference';
import { uniqueBy } from '../../model/group';
import { isMoney, isWhole } from '../outcome/finding/harm';
import { amountOf, plainChange, plainEffect } from './plain';
import { listOf } from './quantities';
import { isFailureInDisguise, isLetThrough, toldPhrase } from './told';

/** How much a clause says. */
export interface Room {
  /** The most things that one list names. */
  named: number;
  /** Whether rows are named, and their changes given. */
  details: boolean;
  /** Whether the request is named. */
  request: boolean;
}

export class RequestWording {
  private readonly effects: EffectDifference[];

  /** `variants` are what became of it, or of other requests, in all the outcomes of its question. */
  constructor(
    private readonly request: RequestDifference,
    private readonly variants: RequestDifference[],
    private readonly room: Room,
  ) {
    this.effects = foremost(request.effects);
  }

  clause(): string {
    const [doubled] = this.of('doubled');
    if (doubled) return this.doubledClause(doubled);
    const [repeated] = this.of('repeated');
    if (repeated && this.of('missing').length === 0) {
      return `${this.effect(repeated)} is sent again and may count twice; the customer ${this.told()}`;
    }
    return this.plainClause();
  }

  private doubledClause(first: EffectDifference): string {
    const times = first.count > 1 ? `${first.count + 1} times` : 'twice';
    if (isCharge(first)) return `the customer ${charged(first)} ${times}, and ${this.told()}`;
    const doubledIn = (effects: EffectDifference[]): string[] =>
      effects.flatMap((one) => (one.type === 'doubled' ? this.effect(one) : []));
    const own = new Set(doubledIn(this.effects));
    const all = new Set([
      ...own,
      ...this.variants.flatMap((it) => doubledIn(foremost(it.effects))),
    ]);
    const verbs = new Set(this.of('doubled').map(verbOf));
    const verb = verbs.size > 1 ? 'done' : verbOf(first);
    if (all.size > own.size) return `${this.some([...all], 'or')} is ${verb} ${times}`;
    const subject = `${this.some([...all])} ${all.size > 1 ? 'are' : 'is'}`;
    return `${subject} ${verb} ${times}, and the customer ${this.told()}`;
  }

  private plainClause(): string {
    const { request } = this;
    const { harm, reply } = request;
    const isHalfDone = harm === 'half-done';
    const remaining = this.of(isHalfDone ? 'remains' : 'doubled', 'changed', 'extra');
    const outside = isHalfDone ? remaining.find(isOutside) : undefined;
    // Beside a charge or a mail, a row matters only where it is not as usual.
    const left = remaining.filter((one) => !outside || (one !== outside && one.type !== 'remains'));
    const lacking = harm === 'clean-failure' || harm === 'hang' ? [] : this.of('missing');
    const leaves = !isWhole(request) && left.length > 0;
    const saysReply = reply.length > 0 && !isFailureInDisguise(request) && !isLetThrough(request);
    const unread = this.of('unread').map(({ noun }) => noun);
    return [
      this.opening(outside),
      saysReply && `with ${this.some(reply.map(plainChange))}`,
      isWhole(request) && 'though all its work is done',
      leaves && `leaving ${this.some(left.map((effect) => this.effect(effect)))}`,
      lacking.length > 0 &&
        `${leaves || saysReply ? 'but' : 'with'} no ${this.some(
          lacking.map((effect) => this.effect(effect)),
          'or',
        )}`,
      unread.length > 0 && `after the app sent ${this.some(unread)} that Heckler cannot read`,
      harm === 'clean-failure' &&
        (request.got !== 'success' || request.failed) &&
        'and nothing is left behind',
    ]
      .filter(Boolean)
      .join(', ');
  }

  /** What has left the app cannot be taken back, so it comes first. */
  private opening(outside: EffectDifference | undefined): string {
    const told = this.told();
    if (!outside) return `the customer ${told}`;
    if (!isCharge(outside)) return `${this.effect(outside)} is sent, but the customer ${told}`;
    const rest = told.startsWith('is told') ? `but ${told.slice('is '.length)}` : `and ${told}`;
    return `the customer ${charged(outside)} ${rest}`;
  }

  private of(...types: EffectDifference['type'][]): EffectDifference[] {
    return this.effects.filter(({ type }) => types.includes(type));
  }

  private told(): string {
    const others = this.room.named > 1 ? this.variants : [];
    const kinds = uniqueBy([this.request, ...others], ({ got }) => got);
    const told = listOf([...new Set(kinds.map(toldPhrase))].sort(), 'or');
    if (!this.room.request) return told;
    return `${told} for ${this.some(this.variants.map(requestName), 'or')}`;
  }

  private effect(effect: EffectDifference): string {
    const [change] = this.room.details ? (effect.changes ?? []) : [];
    return `${plainEffect(effect, this.room.details)}${change ? ` (${plainChange(change)})` : ''}`;
  }

  private some(all: string[], conjunction = 'and'): string {
    const phrases = [...new Set(all)];
    const { named } = this.room;
    if (phrases.length <= named) return listOf(phrases, conjunction);
    const shown = phrases.slice(0, Math.max(1, named - 1));
    return listOf([...shown, `${phrases.length - shown.length} more`], conjunction);
  }
}

/** Without its service, and without its path where its API has a name for it: `mutation Pay`. */
const requestName = ({ request }: RequestDifference): string =>
  request.replace(/^\S+ /, '').replace(/^[A-Z]+ \/\S* (?=\S)/, '');

/** Money comes first, then the rest of what left the app, and then the records as they were made. */
function foremost(effects: EffectDifference[]): EffectDifference[] {
  const from = (...sources: string[]): EffectDifference[] =>
    effects.filter(({ source }) => sources.includes(source));
  const kindsOf = (some: EffectDifference[]): number =>
    new Set(
      some.map(({ type }) => (['remains', 'changed', 'extra'].includes(type) ? 'left' : type)),
    ).size;
  const business = from('observation', 'store', 'call');
  if (business.length === 0) return effects;
  // The team's own observations say it best, if they say it all.
  if (kindsOf(from('observation')) === kindsOf(business)) return from('observation');
  const weight = (effect: EffectDifference): number =>
    4 * +isCharge(effect) + 2 * +isOutside(effect) + +isMoney(effect);
  return business.toSorted((a, b) => weight(b) - weight(a));
}

/** These name a charge, and take no money. */
const NO_NEW_CHARGE = /refund|revers|cancel|void|chargeback|discharge|\((removed|updated)\)$/i;

const isCharge = ({ name, source }: EffectDifference): boolean =>
  (/charge/i.test(name) && !NO_NEW_CHARGE.test(name)) ||
  (source === 'call' && /\/(payment_intents|payments?)$/.test(name));

const isOutside = (effect: EffectDifference): boolean =>
  effect.leavesApp === true || isCharge(effect);

function verbOf({ source, name, changes = [] }: EffectDifference): string {
  if (source === 'call') return 'sent';
  const isUpdate = name.endsWith(')') || changes.some(({ type }) => type === 'moved');
  return source === 'store' && !isUpdate ? 'stored' : 'made';
}

function charged(effect: EffectDifference): string {
  const amount = amountOf(effect);
  return amount === undefined ? 'is charged' : `is charged ${amount}`;
}
