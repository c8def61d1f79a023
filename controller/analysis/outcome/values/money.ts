// Amounts of money in records, which make an effect more urgent and easier to picture. An `amount`
// of 3380 may be dollars or cents, so it gets a unit only where something shows which.
import type { CallRecord } from '../../../../wire/call';
import { traitsOf } from '../../../../wire/protocols';
import { isRecord } from '../../../model/fingerprint';
import { groupBy } from '../../../model/group';

/** For each figure that a record may hold, the sum that it stands for: `{ 3380: '$33.80' }`. */
export type Prices = Record<string, string>;

const SYMBOLS: Record<string, string> = { USD: '$', EUR: '€', GBP: '£' };
const PRICE = /(?<![\w$])([$€£])(\d{1,3}(?:,\d{3})+|\d+)(\.\d\d)?(?![\w$]|[.,]\d)/g;

export const MONEY_NAME = /charge|payment|payout|refund|balance|credit|invoice|transfer/i;

export const AMOUNT_KEY = /^(amount|total|price)(_cents|Cents)?$/;

const figureOf = (sum: number): string => (Number.isInteger(sum) ? String(sum) : sum.toFixed(2));

/** `$10` or `12.50 CHF` if its name or its decimals give the unit, and otherwise the bare figure. */
export function moneyIn(record: unknown): string | undefined {
  if (!isRecord(record)) return undefined;
  const key = Object.keys(record).find((name) => AMOUNT_KEY.test(name));
  if (key === undefined || record[key] === null || !Number.isFinite(Number(record[key]))) {
    return undefined;
  }
  const inCents = /cents$/i.test(key);
  const figure = figureOf(Number(record[key]) / (inCents ? 100 : 1));
  const hasUnit = inCents || String(record[key]).includes('.');
  if (!hasUnit || typeof record.currency !== 'string') return figure;
  const currency = record.currency.toUpperCase();
  return SYMBOLS[currency] ? `${SYMBOLS[currency]}${figure}` : `${figure} ${currency}`;
}

/** The sums that the app has written for a person to read, as in a receipt or on a page. */
export function pricesIn(calls: CallRecord[]): Prices {
  // In a statement, `$10` is a parameter.
  const texts = calls
    .filter(({ protocol }) => !traitsOf(protocol).statements)
    .flatMap(({ request, reply }) => [request.body, reply?.body ?? '']);
  const readings = texts
    .flatMap((text) => [...text.matchAll(PRICE)])
    .flatMap(([, sign, whole = '', fraction = '']) => {
      const sum = Number(whole.replaceAll(',', '') + fraction);
      const price = `${sign}${figureOf(sum)}`;
      return [figureOf(sum), String(Math.round(sum * 100))].map((figure) => ({ figure, price }));
    });
  const certain = [...groupBy(readings, ({ figure }) => figure)].filter(([, alike]) =>
    alike.every(({ price }) => price === alike[0].price),
  );
  return Object.fromEntries(certain.map(([figure, [{ price }]]) => [figure, price]));
}

export const priced = (money: string | undefined, prices: Prices = {}): string | undefined =>
  money && (prices[money] ?? money);
