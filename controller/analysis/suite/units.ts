// From the runners' lists to the parts of a suite that can be run, each with a name of its own.
import { groupBy } from '../../model/group';
import type { ListedUnit } from '../../model/remembered';
import { type ListedTest, type SuiteTest, WHOLE_SUITE } from '../../model/suite';

/** What can be run, and what to run in its place if it does not pass alone. */
export interface SuiteUnit {
  test: SuiteTest;
  wider?: SuiteUnit;
  /** How many of the listed tests it holds. */
  size: number;
}

export interface SuiteUnits {
  /** One for each test, or for tests that their runner cannot tell apart. */
  smallest: SuiteUnit[];
  whole: SuiteUnit;
}

/** `show` makes a name fit to be stored and printed. */
export function unitsOf(listings: ListedTest[][], show: (name: string) => string): SuiteUnits {
  const whole = { test: { name: WHOLE_SUITE }, size: listings.flat().length };
  const wordings = new Map<SuiteUnit, string[]>([[whole, [WHOLE_SUITE]]]);
  const smallest = listings.flatMap((listed, runner) =>
    [...groupBy(listed, ({ file, project }) => `${project} ${file}`).values()].flatMap((inFile) => {
      const [{ file, project }] = inFile;
      const places = [file, ...(project ? [`${file} [${project}]`] : [])];
      const groups = [...groupBy(inFile, ({ filter }) => filter).values()];
      let wider: SuiteUnit = whole;
      if (file !== '' && groups.length > 1) {
        const selection = { runner, tests: inFile, wholeFile: true };
        wider = { test: { name: '', selection }, wider, size: inFile.length };
        wordings.set(wider, places);
      }
      return groups.map((tests) => {
        const unit = {
          test: { name: '', selection: { runner, tests } },
          wider,
          size: tests.length,
        };
        const title = [...new Set(tests.map(({ titles }) => titles.join(' > ')))].join(' and ');
        wordings.set(unit, [title, ...places.map((place) => `${place} > ${title}`)]);
        return unit;
      });
    }),
  );
  giveNames(wordings, show);
  return { smallest, whole };
}

/** Each gets the shortest wording that no other has, and a number if there is none. */
function giveNames(wordings: Map<SuiteUnit, string[]>, show: (name: string) => string): void {
  const uses = groupBy(
    [...wordings.values()].flatMap((own) => [...new Set(own.map(show))]),
    (wording) => wording,
  );
  const taken = new Set<string>();
  for (const [{ test }, own] of wordings) {
    const shown = own.map(show).filter((wording) => wording !== '');
    const best = shown.find((wording) => uses.get(wording)?.length === 1) ?? shown.at(-1) ?? '';
    test.name = best;
    for (let count = 2; taken.has(test.name); count++) test.name = `${best} #${count}`;
    taken.add(test.name);
  }
}

/** The unit and each wider one. */
export const widening = (unit?: SuiteUnit): SuiteUnit[] =>
  unit ? [unit, ...widening(unit.wider)] : [];

export const allUnits = ({ smallest }: SuiteUnits): SuiteUnit[] => [
  ...new Set([...smallest, ...smallest.flatMap(widening)]),
];

/** Empty for a suite that is run as one test. A test of a project may need another project's. */
export function listedUnits(units: SuiteUnits | undefined): ListedUnit[] {
  return (units && units.smallest.length > 1 ? allUnits(units) : []).map(({ test }) => {
    const { file, project } = test.selection?.tests[0] ?? {};
    return { name: test.name, file: file && !project ? file : undefined };
  });
}
