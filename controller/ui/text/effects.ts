import type { Effect } from '../../model/outcome';

export const changedFirst = (effects: Effect[]): Effect[] =>
  effects.toSorted((a, b) => Number(a.change === 'same') - Number(b.change === 'same'));
