// What became of one entry request, in a clause.
import type { EffectDifference, RequestDifference } from '../../model/difference';
import { isMoney, isWhole } from '../outcome/difference/harm';
import { amountOf, changePhrase, effectDetails, effectPhrase } from './changes';
import { listOf } from './quantities';

/** `brief` names the few things that matter most. `full` names all, to tell look-alikes apart. */
export type Detail = 'brief' | 'full';

const MOST_NAMED = 2;

export class RequestWording {
  private readonly effects: EffectDifference[];
  private readonly isBrief: boolean;

  /** `variants` are what became of it, or of other requests, in all the outcomes of its question. */
  constructor(
    private readonly request: RequestDifference,
    private readonly variants: RequestDifference[],
    private readonly isNamed: boolean,
    detail: Detail,
  ) {
    this.isBrief = detail === 'brief';
    this.effects = this.isBrief ? foremost(request.effects) : request.effects;
  }

  clause(): string {
    const [doubled] = this.of('doubled');
    return doubled && this.isBrief ? this.repeatClause(doubled) : this.plainClause();
  }

  private repeatClause(first: EffectDifference): string {
    const times = first.count > 1 ? `${first.count + 1} times` : 'twice';
    if (isCharge(first)) return `the customer ${charged(first)} ${times}, and ${this.gets()}`;
    const own = this.of('doubled').map((effect) => this.changed(effect));
    const inOthers = this.variants.flatMap(({ effects }) =>
      foremost(effects).flatMap((one) => (one.type === 'doubled' ? this.changed(one) : [])),
    );
    const all = [...new Set([...own, ...inOthers])];
    if (all.length > new Set(own).size) return `${this.some(all, 'or')} happens ${times}`;
    const verb = all.length > 1 ? 'happen' : 'happens';
    return `${this.some(all)} ${verb} ${times}, and the customer ${this.gets()}`;
  }

  private plainClause(): string {
    const { harm, got, reply } = this.request;
    const isHalfDone = harm === 'half-done';
    // What a clean failure leaves is bookkeeping, worth naming only to tell it from another.
    const namesRemains = isHalfDone || (harm === 'clean-failure' && !this.isBrief);
    const left = this.of(namesRemains ? 'remains' : 'doubled', 'changed', 'extra');
    const charge = isHalfDone && this.isBrief ? left.find(isCharge) : undefined;
    const lacking = harm === 'clean-failure' || harm === 'hang' ? [] : this.of('missing');
    const leaves = !isWhole(this.request) && !charge && left.length > 0;
    const parts = [
      `the customer ${charge ? `${charged(charge)} and ` : ''}${this.gets()}`,
      reply.length > 0 && `with ${this.some(reply.map(changePhrase))}`,
      isWhole(this.request) && 'though all its work is done',
      leaves && `leaving ${this.some(left.map((effect) => this.changed(effect)))}`,
      lacking.length > 0 &&
        `${leaves ? 'but' : 'with'} no ${this.some(lacking.map(effectPhrase), 'or')}`,
      harm === 'clean-failure' &&
        got !== 'success' &&
        `and nothing ${leaves ? 'else ' : ''}is left behind`,
    ];
    return parts.filter((part) => part !== false).join(', ');
  }

  private of(...types: EffectDifference['type'][]): EffectDifference[] {
    return this.effects.filter(({ type }) => types.includes(type));
  }

  private gets(): string {
    const got = listOf([...new Set(this.variants.map(gotPhrase))].sort(), 'or');
    // The service's name is the first word.
    const names = this.variants.map(({ request }) =>
      this.isBrief ? request.replace(/^\S+ /, '') : request,
    );
    return this.isNamed ? `${got} for ${this.some(names, 'or')}` : got;
  }

  private changed(effect: EffectDifference): string {
    const details = this.isBrief
      ? (effect.changes ?? []).slice(0, 1).map(changePhrase)
      : effectDetails(effect);
    return `${effectPhrase(effect)}${details.length > 0 ? ` (${details.join(', ')})` : ''}`;
  }

  private some(all: string[], conjunction = 'and'): string {
    const phrases = [...new Set(all)];
    if (!this.isBrief || phrases.length <= MOST_NAMED + 1) return listOf(phrases, conjunction);
    const rest = `${phrases.length - MOST_NAMED} more`;
    return listOf([...phrases.slice(0, MOST_NAMED), rest], conjunction);
  }
}

/** The team's own observations say it best. Bookkeeping is named only where it is all there is. */
function foremost(effects: EffectDifference[]): EffectDifference[] {
  const from = (...sources: string[]): EffectDifference[] =>
    effects.filter(({ source }) => sources.includes(source));
  const kindsOf = (some: EffectDifference[]): number =>
    new Set(some.map(({ type }) => (type === 'missing' || type === 'doubled' ? type : 'left')))
      .size;
  const business = from('observation', 'store', 'call');
  if (business.length === 0) return effects;
  if (kindsOf(from('observation')) === kindsOf(business)) return from('observation');
  const weight = (effect: EffectDifference): number => 2 * +isCharge(effect) + +isMoney(effect);
  return business.toSorted((a, b) => weight(b) - weight(a));
}

/** These name a charge, and take no money. */
const NO_NEW_CHARGE = /refund|revers|cancel|void|chargeback|discharge|\((removed|updated)\)$/i;

const isCharge = ({ name, source }: EffectDifference): boolean =>
  (/charge/i.test(name) && !NO_NEW_CHARGE.test(name)) ||
  (source === 'call' && /\/(payment_intents|payments?)$/.test(name));

function charged(effect: EffectDifference): string {
  const amount = amountOf(effect);
  return amount === undefined ? 'is charged' : `is charged ${amount}`;
}

function gotPhrase({ got, status, gotFirst }: RequestDifference): string {
  const first = gotFirst === undefined ? '' : `first gets ${gotFirst} and then `;
  if (got === 'waiting') return `${first}is left waiting`;
  if (got === 'nothing') return `${first}gets no reply`;
  const kind = got === 'success' ? 'a success' : 'an error';
  return `${first}gets ${kind}${status === undefined ? '' : ` (${status})`}`;
}
