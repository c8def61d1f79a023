import {
  hasNovelWords,
  SeenValues,
} from '../../../controller/analysis/outcome/finding/novel-values';

const healthy = [{ requests: [{ replies: [{ content: { voucher: 'none' } }] }], effects: [] }];

const changed = (path, value) => ({
  requests: [{ reply: [{ path, type: 'changed', value }], effects: [] }],
});

function having(...differences) {
  const seen = new SeenValues();
  for (const difference of differences) seen.add(difference);
  return seen;
}

describe('a value that may be a fresh id', () => {
  const discount = changed('voucher', 'DISCOUNT');

  test('is one that no execution has had', () => {
    expect(hasNovelWords(discount, healthy, having())).toBe(true);
  });

  test('is not one that the healthy runs have', () => {
    expect(hasNovelWords(changed('coupon', 'none'), healthy, having())).toBe(false);
  });

  test('is not one that another plan led to in the same place', () => {
    expect(hasNovelWords(discount, healthy, having(discount))).toBe(false);
  });

  test('is still one that another plan led to elsewhere', () => {
    expect(hasNovelWords(discount, healthy, having(changed('coupon', 'DISCOUNT')))).toBe(true);
  });
});
