// Executions as plain data, each a second after the last.
import { findingOf } from '../../../controller/analysis/outcome/finding/finding';
import { chooseSamples } from '../../../controller/analysis/outcome/finding/samples';

export const START = Date.parse('2026-03-10T12:00:00Z');
export const timeOf = (run) => START + run * 1000 + 300;

export function request(name, body, { status = '200', headers = {}, cookies = {}, ...rest } = {}) {
  const got = { 2: 'success', 3: 'success', 4: 'client-error', 5: 'server-error' }[status[0]];
  const replies = [got ? { got, status, content: { body, headers, cookies } } : { got: status }];
  const write = !name.includes('GET ');
  return { key: name, attempt: name, name, write, faulted: false, replies, readFirst: [], ...rest };
}

export const row = (table, cause, value, rest = {}) => ({
  name: table,
  noun: table,
  source: 'store',
  request: cause,
  idField: 'id',
  value,
  ...rest,
});

export const snapshot = (run, requests, effects = [], rest = {}) => ({
  period: { from: START + run * 1000, to: START + run * 1000 + 600 },
  requests,
  effects,
  observed: [],
  writeCalls: effects.length,
  crashed: [],
  stillQueued: [],
  ...rest,
});

/** Takes as many healthy runs as a real run would. `healthy` makes the snapshot of the nth. */
export function learnFrom(healthy) {
  const runs = [healthy(0), healthy(1)];
  while (chooseSamples(runs).wantsMore) runs.push(healthy(runs.length));
  const { histories } = chooseSamples(runs);
  return { samples: histories, compare: (seen) => findingOf(histories, seen) };
}
