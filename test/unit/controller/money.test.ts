import { moneyIn, priced, pricesIn } from '../../../controller/analysis/outcome/values/money';

const saying = (body, protocol = 'smtp') => ({ protocol, request: { body }, reply: null });
const CHARGE = { amount: 3380, currency: 'USD' };

test.each([
  [CHARGE, [], '3380'],
  [CHARGE, [saying('<td>Total:</td><td>$33.80</td>')], '$33.80'],
  [CHARGE, [saying('You paid $3,380.')], '$3380'],
  [CHARGE, [saying('You paid $33.80, and have $3,380 left.')], '3380'],
  [{ amount: 10, currency: 'USD' }, [saying('update a set b = $10', 'postgres')], '10'],
  [{ amount_cents: 1250, currency: 'chf' }, [], '12.50 CHF'],
  [{ total: '10.00', currency: 'EUR' }, [], '€10'],
  [{ price: 9.5, currency: 'GBP' }, [], '£9.50'],
])('%j beside %j is %s', (record, calls, money) => {
  expect(priced(moneyIn(record), pricesIn(calls))).toBe(money);
});
