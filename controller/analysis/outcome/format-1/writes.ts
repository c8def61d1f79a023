// An outcome in words where there are no observations, and so only the names of calls to go by.
import type { Inventory } from '../../../model/outcome';
import type { CountedEffect } from './counted-effect';

const SQL_TARGET = /^(\S+ (?:insert into|update|delete from) [\w."]+).*/is;

export function restsOnWrites(...outcomes: Inventory[]): boolean {
  const records = outcomes.flatMap(({ observations }) => Object.values(observations).flat());
  return records.length > 0 && records.every((record) => record === 'acknowledged');
}

/** Names what differs from the healthy writes, or what is left of them if that is shorter. */
export function writesPhrase(effects: CountedEffect[]): string {
  const short = (name: string): string => name.replace(SQL_TARGET, '$1');
  const phrase = ({ name, value, count, healthy, change }: CountedEffect): string => {
    const isClear = effects.filter((other) => short(other.name) === short(name)).length === 1;
    const write = isClear ? short(name) : name;
    if (change === 'same') return write;
    if (count === 0) return `no ${write}`;
    return `${write} ${count === 1 ? 'once' : `${value} times`} (healthy: ${healthy})`;
  };
  const done = effects.filter(({ count }) => count !== 0);
  const unusual = effects.filter(({ change }) => change !== 'same');
  if (done.length === 0) return 'no writes';
  if (unusual.length === 0) return 'the usual writes';
  return done.length < unusual.length
    ? `no writes but ${done.map(phrase).join(' and ')}`
    : `the usual writes, but ${unusual.map(phrase).join(' and ')}`;
}
