import type { Call } from '../../model/call';
import type { Identified } from '../identity/identify';
import { CallTree } from '../identity/path';
import { passingIn } from './passing';
import { racePointsOf } from './race-points';

/** The calls of a healthy run, marked where they could come in another order. */
export function withOrderMarks(calls: Call[], identified: Identified[]): Call[] {
  const tree = new CallTree(calls);
  const passing = passingIn(identified);
  return calls.map((call) => ({
    ...call,
    ...(call.parent === null && racePointsOf(call, tree).length > 0 && { readsThenWrites: true }),
    ...(passing.has(call.id) && { passing: passing.get(call.id) }),
  }));
}
