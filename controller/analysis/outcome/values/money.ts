// Amounts of money in records, which make an effect more urgent and easier to picture.
import { isRecord } from '../../../model/fingerprint';

const SYMBOLS: Record<string, string> = { USD: '$', EUR: '€', GBP: '£' };

export const MONEY_NAME = /charge|payment|payout|refund|balance|credit|invoice|transfer/i;

export const AMOUNT_KEY = /^(amount|total|price)(_cents|Cents)?$/;

/** `$10`, `12.50 CHF`, or the bare figure. */
export function moneyIn(record: unknown): string | undefined {
  if (!isRecord(record)) return undefined;
  const key = Object.keys(record).find((name) => AMOUNT_KEY.test(name));
  if (key === undefined || record[key] === null || !Number.isFinite(Number(record[key]))) {
    return undefined;
  }
  const inCents = /cents$/i.test(key);
  const amount = Number(record[key]) / (inCents ? 100 : 1);
  const figure = Number.isInteger(amount) ? String(amount) : amount.toFixed(2);
  const currency = typeof record.currency === 'string' ? record.currency : '';
  // APIs that write `usd` count in cents, so a dollar sign there would be a hundred times wrong.
  const symbol = SYMBOLS[inCents ? currency.toUpperCase() : currency];
  return symbol ? `${symbol}${figure}` : `${figure} ${currency}`.trim();
}
