import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROTOCOL_TRAITS } from '../../../wire/protocols';
import { FAULTS, parseFault } from '../../../wire/faults';
import { repository } from '../../support/heckler';

test("the manual's table of protocols and faults says what the code does", () => {
  const page = readFileSync(join(repository, 'docs', 'protocols.md'), 'utf8');
  const [, , ...rows] = /^\| Fault .*\n(\|.*\n)+/m
    .exec(page)[0]
    .trim()
    .split('\n')
    .map((line) => line.split('|').map((cell) => cell.replace(/`|\[:\w+\]/g, '').trim()));
  const all = /^"All" is .*/m.exec(page)[0].match(/(?<=`)\w+(?=`)/g);
  const documented = rows.map((cells) => ({
    name: cells[1],
    deliveries: ['no', 'once', 'twice'].indexOf(cells[2]),
    protocols: cells[4].split(/, (?:and )?/).flatMap((name) => (name === 'All' ? all : name)),
  }));
  expect(documented).toEqual(
    FAULTS.map(({ name, interference }) => ({
      name,
      deliveries: interference().deliveries,
      protocols: PROTOCOL_TRAITS.map((traits) => traits.name).filter(parseFault(name).appliesTo),
    })),
  );
});
