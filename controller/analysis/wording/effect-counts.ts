// The effects of a difference as an inventory, beside the healthy one.
import type { Difference, EffectCount, Received } from '../../model/difference';
import { groupBy } from '../../model/group';
import type { Effect } from '../../model/outcome';
import { changePhrase, effectDetails } from './changes';

const MOST_DETAILS = 6;
const MOST_LISTED = 8;

const RECEIVED: Record<Received, string> = {
  success: 'a success',
  'client-error': 'a client error',
  'server-error': 'a server error',
  nothing: 'no reply',
  waiting: 'no reply',
};

export function countedEffects({ counts, requests, unreported = [] }: Difference): Effect[] {
  const differences = groupBy(
    requests.flatMap(({ effects }) => effects),
    ({ name }) => name,
  );
  return counts.map(({ name, amounts, usualAmounts }) => {
    const base = { name, healthy: quantity(usualAmounts) };
    if (unreported.includes(name))
      return { ...base, value: 'not reported', change: 'changed', details: [] };
    const own = differences.get(name) ?? [];
    const growth = amounts.length - usualAmounts.length;
    const isChanged = own.some(({ type }) => type !== 'remains');
    const change = growth < 0 ? 'missing' : growth > 0 ? 'added' : isChanged ? 'changed' : 'same';
    return {
      ...base,
      value: quantity(amounts),
      change,
      // When no record is left, naming each adds nothing.
      details: amounts.length > 0 ? own.flatMap(effectDetails).slice(0, MOST_DETAILS) : [],
    };
  });
}

/** `2`, or `1 × $10` */
function quantity(amounts: EffectCount['amounts']): string {
  const groups = groupBy(amounts, (amount) => amount);
  if (amounts.length === 0 || groups.has(null) || groups.size > 3) return String(amounts.length);
  return [...groups].map(([amount, { length }]) => `${length} × ${amount}`).join(' + ');
}

/** `Charge 1 × $10, Order 0`: the observations, and whatever else differs. */
export function inventoryPhrase(difference: Difference): string {
  const all = countedEffects(difference).map((effect, at) => ({
    effect,
    count: difference.counts[at] as EffectCount,
  }));
  const observed = all.filter(({ count }) => count.source === 'observation');
  const isEmptyInBoth = ({ amounts, usualAmounts }: EffectCount): boolean =>
    amounts.length + usualAmounts.length === 0;
  // A missing call only repeats what the team's own observations say.
  const areTelling = observed.some(({ effect }) => effect.change === 'missing');
  const listed = all.filter(({ effect: { change }, count }) =>
    count.source === 'observation'
      ? change !== 'same' || (observed.length <= MOST_LISTED && !isEmptyInBoth(count))
      : change !== 'same' && !(areTelling && change === 'missing'),
  );
  const parts = listed.slice(0, 2 * MOST_LISTED).map(({ effect, count }) => entryOf(effect, count));
  if (parts.length < listed.length) parts.push(`${listed.length - parts.length} more`);
  parts.push(...(difference.crashed ?? []).map((service) => `${service} crashed`));
  return parts.join(', ') || (all.length > 0 ? 'the usual effects' : 'no effects');
}

function entryOf(effect: Effect, { source, amounts, usualAmounts }: EffectCount): string {
  const { name, value, healthy, change, details } = effect;
  if (amounts.length === 0 && source !== 'observation') return `no ${name}`;
  if (change === 'same' || amounts.length === 0 || usualAmounts.length === 0)
    return `${name} ${value}`;
  return `${name} ${value} (${(change !== 'added' && details[0]) || `healthy: ${healthy}`})`;
}

/** `a server error`, or with several entry requests, those that differ. */
export function receivedPhrase({ requests, requestCount }: Difference): string {
  const unusual = requests.filter(
    ({ got, status, reply }) => got !== 'success' || status !== undefined || reply.length > 0,
  );
  const phrases = unusual.map(({ request, got, status, reply: [change] }) => {
    const other = got === 'success' && status !== undefined ? ` with the status ${status}` : '';
    const body = change ? ` with other content (${changePhrase(change)})` : '';
    return `${RECEIVED[got]}${other}${body}${requestCount > 1 ? ` for ${request}` : ''}`;
  });
  return phrases.join(' and ') || (requestCount > 1 ? 'the usual replies' : 'the usual reply');
}
