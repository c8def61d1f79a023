// What became of one entry request, in a clause.
import type { EffectDifference, RequestDifference } from '../../model/difference';
import { uniqueBy } from '../../model/group';
import { isMoney, isWhole, letsThrough, requestName } from '../outcome/finding/harm';
import { UPDATED } from '../outcome/history/stored-effects';
import { amountOf, plainChange, plainChanges, plainEffect } from './plain';
import { listOf, plural } from './quantities';
import { givesReason, isFailureInDisguise, toldPhrase } from './told';

const ALL_DONE = 'though all its work is done';
const LONG_SUBJECT = /^((?:\d+ × )?mail) "(?:\S+ ){4}.*/s;

/** How much a clause says. */
export interface Room {
  /** The most things that one list names. */
  named: number;
  /** Whether rows are named, and their changes given. */
  details: boolean;
  /** Whether the request is named. */
  request: boolean;
  /** Whether a mail's subject is given, however long. */
  subjects: boolean;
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

  /** `isAll`: nothing else came of the fault, such as an app that stays broken. */
  clause(isAll: boolean): string {
    const [doubled] = this.of('doubled');
    if (doubled) return this.doubledClause(doubled);
    if (this.request.refusedInTurn)
      return `two requests at once both succeed${this.named()}, though one is refused when they take turns`;
    const [repeated] = this.of('repeated');
    if (repeated && this.of('missing').length === 0) {
      return `${this.effect(repeated)} is sent again and may count twice; the customer ${this.told()}`;
    }
    return this.plainClause(isAll);
  }

  private doubledClause(first: EffectDifference): string {
    const times = first.count > 1 ? `${first.count + 1} times` : 'twice';
    const moved = moneyMoved(first);
    const atOnce = this.request.raced && `when two requests${this.named()} come at once`;
    if (moved && atOnce) return `the customer ${moved} ${times} ${atOnce}`;
    if (moved) return `the customer ${moved} ${times}, and ${this.told()}`;
    const doubledIn = ({ effects }: RequestDifference): string[] =>
      foremost(effects).flatMap((one) => (one.type === 'doubled' ? plainEffect(one, false) : []));
    const own = new Set(doubledIn(this.request));
    const all = new Set([...own, ...this.variants.flatMap(doubledIn)]);
    const verbs = new Set(this.of('doubled').map(verbOf));
    const verb = verbs.size > 1 ? 'done' : verbOf(first);
    if (all.size > own.size)
      return `${this.some([...all], 'record', 'or', 2 * this.room.named)} is ${verb} ${times}`;
    const doubled = new Set(this.of('doubled').map((one) => this.effect(one)));
    const subject = `${this.some([...doubled], 'effect')} ${doubled.size > 1 ? 'are' : 'is'}`;
    if (atOnce) return `${subject} ${verb} ${times} ${atOnce}`;
    return `${subject} ${verb} ${times}, and the customer ${this.told()}`;
  }

  private plainClause(isAll: boolean): string {
    const { request } = this;
    const { harm, reply, got, failed } = request;
    const isHalfDone = harm === 'half-done';
    const remaining = this.of(isHalfDone ? 'remains' : 'doubled', 'changed', 'extra');
    const outside = isHalfDone
      ? remaining.find((one) => isOutside(one) && this.isInAll(one))
      : undefined;
    // Beside a charge or a mail, a row matters only where it is not as usual.
    const rest = remaining.filter((one) => !outside || (one !== outside && one.type !== 'remains'));
    // Whoever is told that it was declined knows that they have nothing for their money.
    const lacking = outside && isFailureInDisguise(request) ? [] : this.lacking();
    // A record that is usually there tells nothing, without its changes.
    const isSpare = !this.room.details && harm === 'silent-loss' && lacking.length > 0;
    const left = isSpare ? [] : rest;
    // Another status has already said that the reply is not the usual one.
    const isToldAlready =
      isFailureInDisguise(request) ||
      letsThrough(request) ||
      (request.status !== undefined && lacking.length > 0);
    const saysReply = reply.length > 0 && !isToldAlready;
    const unread = this.of('unread').map(({ noun }) => noun.replace(/^something/, 'a write'));
    return [
      this.opening(outside),
      saysReply && `with ${listOf(plainChanges(reply).slice(0, this.room.named))}`,
      left.length > 0 && this.leaving(left),
      outside && isWhole(request) && !givesReason(request) && ALL_DONE,
      lacking.length > 0 &&
        `${left.length > 0 ? 'but' : saysReply ? 'and' : 'with'} ${this.none(lacking)}`,
      unread.length > 0 && `and Heckler cannot see what came of ${this.some(unread, 'write')}`,
      harm === 'wrong-reply' &&
        request.unprovoked &&
        (request.after
          ? `though ${request.after} had succeeded`
          : 'after a fault in an earlier request'),
      isAll &&
        harm === 'clean-failure' &&
        (got !== 'success' || failed) &&
        'and nothing is left behind',
    ]
      .filter(Boolean)
      .join(', ');
  }

  /** A title that names several requests must be true of each. */
  private isInAll({ name }: EffectDifference): boolean {
    return this.variants
      .filter((other) => requestName(other) !== requestName(this.request))
      .every(({ effects }) => effects.some((one) => one.name === name && one.type !== 'missing'));
  }

  /** What has left the app cannot be taken back, so it comes first. */
  private opening(outside: EffectDifference | undefined): string {
    const told = this.told();
    const { raced, after, got, failed } = this.request;
    if (raced && after) return `after two ${after} requests at once, the customer ${told}`;
    if (raced && got === 'success' && !failed)
      return `two requests at once both succeed${this.named()}`;
    if (!outside) return `the customer ${told}`;
    const moved = moneyMoved(outside);
    if (!moved) return `${this.effect(outside)} is sent, but the customer ${told}`;
    const rest = told.startsWith('is told') ? `but ${told.slice('is '.length)}` : `and ${told}`;
    return `the customer ${moved} ${rest}`;
  }

  private leaving(left: EffectDifference[]): string {
    const phrase = `leaving ${this.some(
      left.map((effect) => this.effect(effect)),
      'change',
    )}`;
    if (!isWhole(this.request)) return phrase;
    // Each of several requests leaves something else.
    const areSeveral = new Set(this.variants.map(requestName)).size > 1;
    return areSeveral ? ALL_DONE : `${phrase} as if it had succeeded`;
  }

  private lacking(): string[] {
    const { harm, failed } = this.request;
    if (failed && harm !== 'half-done') return [];
    if (harm === 'clean-failure' || harm === 'hang') return [];
    // That a failed request sent no mail is as it should be. Its missing records say more.
    const isAside = ({ leavesApp, name }: EffectDifference): number =>
      failed && leavesApp ? 2 : Number(name.endsWith(UPDATED));
    const missing = this.of('missing').toSorted((a, b) => isAside(a) - isAside(b));
    // "Is refunded, with no refund" would contradict itself.
    const moved = this.of('remains').flatMap((one) => moneyMoved(one) ?? []);
    const isNamesake = ({ source, noun }: EffectDifference): boolean =>
      source === 'store' && moved.some((phrase) => phrase.startsWith(`is ${noun}`));
    return missing.map((one) => (isNamesake(one) ? `record of the ${one.noun}` : this.effect(one)));
  }

  private of(...types: EffectDifference['type'][]): EffectDifference[] {
    return this.effects.filter(({ type }) => types.includes(type));
  }

  /** The request in which the fault fell, if there is room for it. */
  private named(): string {
    return this.room.request ? ` for ${this.request.after ?? requestName(this.request)}` : '';
  }

  private told(): string {
    const others = this.room.named > 1 ? this.variants : [];
    const kinds = uniqueBy([this.request, ...others], ({ got }) => got);
    const told = listOf([...new Set(kinds.map(toldPhrase))].sort(), 'or');
    if (!this.room.request) return told;
    return `${told} for ${this.some(this.variants.map(requestName), 'request', 'or')}`;
  }

  private effect(effect: EffectDifference): string {
    const [change] = effect.changes ?? [];
    const how = this.room.details
      ? change && plainChange(change)
      : effect.type === 'changed' && 'altered';
    const what = plainEffect(effect, this.room.details);
    return `${this.room.subjects ? what : what.replace(LONG_SUBJECT, '$1')}${how ? ` (${how})` : ''}`;
  }

  /** A title names the main records that are missing. The evidence lists them all. */
  private none(lacking: string[]): string {
    const phrases = [...new Set(lacking)];
    const { named } = this.room;
    return `no ${listOf(phrases.length <= named ? phrases : phrases.slice(0, Math.max(1, named - 1)), 'or')}`;
  }

  /** Those that there is no room for are counted, as other `noun`s. */
  private some(all: string[], noun: string, conjunction = 'and', named = this.room.named): string {
    const phrases = [...new Set(all)];
    if (phrases.length <= named) return listOf(phrases, conjunction);
    const shown = phrases.slice(0, Math.max(1, named - 1));
    return listOf([...shown, plural(phrases.length - shown.length, `other ${noun}`)], conjunction);
  }
}

/** Money comes first, then the rest of what left the app, the main record, and the others as they were made. */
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
    8 * +isCharge(effect) +
    4 * +isOutside(effect) +
    2 * +isMoney(effect) +
    +isMain(effect, business);
  return business.toSorted((a, b) => weight(b) - weight(a));
}

/** A second record that the other changes point to, as `orderId` does to an order. */
function isMain({ type, noun }: EffectDifference, all: EffectDifference[]): boolean {
  const letters = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, '');
  const fields = all.flatMap(({ changes = [] }) => changes.map(({ path }) => letters(path)));
  return type === 'doubled' && fields.includes(`${letters(noun)}id`);
}

/** These name a charge, and take no money. */
const NO_NEW_CHARGE =
  /refund|revers|cancel|void|chargeback|(dis|sur)charge|\((removed|updated)\)$/i;

function isCharge({ name, source, type }: EffectDifference): boolean {
  // A mail's subject only speaks of a charge, and a row with other values may well say "declined".
  if (name.includes('"') || (source === 'store' && (type === 'changed' || type === 'extra')))
    return false;
  if (NO_NEW_CHARGE.test(name)) return false;
  return /charge/i.test(name) || (source === 'call' && /\/(payment_intents|payments?)$/.test(name));
}

const isOutside = (effect: EffectDifference): boolean =>
  effect.leavesApp === true || isCharge(effect);

function verbOf({ source, name, noun, changes = [] }: EffectDifference): string {
  if (source === 'call') return noun.startsWith('job ') ? 'queued' : 'sent';
  const isUpdate = name.endsWith(')') || changes.some(({ type }) => type === 'moved');
  return source === 'store' && !isUpdate ? 'stored' : 'made';
}

/** `is charged $10`, `is refunded` */
function moneyMoved(effect: EffectDifference): string | undefined {
  const isRefund = effect.source === 'call' && /\brefunds?$/i.test(effect.name);
  const verb = isCharge(effect) ? 'is charged' : isRefund ? 'is refunded' : undefined;
  return verb && [verb, amountOf(effect)].filter(Boolean).join(' ');
}
