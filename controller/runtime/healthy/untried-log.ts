import { type CallShape, TEST_CALLER } from '../../../wire/call';
import type { Redactor } from '../../../wire/redaction';
import { kindKeyOf, lateKeysIn } from '../../analysis/late-work/kinds';
import { onlyIn, vanishedCalls } from '../../analysis/late-work/vanished';
import { coldCalls } from '../../analysis/wording/untried';
import type { Finished } from '../../model/execution';
import type { Untried } from '../../model/project-question';
import type { Lessons, Recording } from '../../model/recording';

interface HealthyCalls {
  /** The test, if the suite is split. */
  test?: string;
  marked: CallShape[];
  /** These too are the test's, if it turns out to mark nothing. */
  unmarked: CallShape[];
  assumeMarked: boolean;
}

/** Gathers the blind spots that come to light during the healthy runs of one command. */
export class UntriedLog {
  private readonly found: Untried[] = [];
  private readonly runs: HealthyCalls[] = [];
  private readonly surveys: HealthyCalls[] = [];
  private readonly unprompted = new Set<string>();
  private readonly superseded: ((call: CallShape) => boolean)[] = [];
  /** The kinds of call that were made with no caller waiting. */
  private readonly byWorkers = new Set<string>();

  add(...untried: Untried[]): void {
    this.found.push(...untried);
  }

  /** The latest run of each test is the one that its faults are planned from. */
  noteRun(recording: Recording, lessons: Lessons): void {
    this.add(...(recording.untried ?? []));
    this.runs.push(this.callsOf(recording, lessons));
  }

  /** A run of the whole suite, of which no fault is planned. */
  noteSurvey(recording: Recording, lessons: Lessons): void {
    this.surveys.push(this.callsOf(recording, lessons));
  }

  /** These calls are not the tests' doing. */
  ignore(calls: CallShape[]): void {
    for (const call of calls) this.unprompted.add(kindKeyOf(call));
  }

  /** Such calls are gone from later runs only because they are now read as something else. */
  ignoreAll(isSuperseded: (call: CallShape) => boolean): void {
    this.superseded.push(isSuperseded);
  }

  /** For the healthy execution of the whole command, once every test has been run. */
  addTo({ execution, evidence }: Finished, redactor: Redactor): Finished {
    const untried = [...(execution.untried ?? []), ...this.all(redactor)];
    return { evidence, execution: { ...execution, untried } };
  }

  private all(redactor: Redactor): Untried[] {
    const final = new Map(this.runs.map((run) => [run.test, run]));
    const finals = [...final.values()];
    const tried = finals.flatMap(({ marked }) => marked);
    const vanished = (run: HealthyCalls, later: HealthyCalls[]): CallShape[] =>
      vanishedCalls(
        [...run.marked, ...(later.every(({ assumeMarked }) => assumeMarked) ? run.unmarked : [])],
        later.flatMap(({ marked }) => marked),
      );
    const cold = [
      ...this.runs.flatMap((run) => vanished(run, [final.get(run.test) ?? run])),
      ...this.surveys.flatMap((run) => vanished(run, finals)),
    ].filter(
      (call) =>
        !this.unprompted.has(kindKeyOf(call)) && !this.superseded.some((fits) => fits(call)),
    );
    return [...this.found, ...coldCalls(onlyIn(cold, tried), this.byWorkers)].map((untried) => ({
      ...untried,
      name: redactor.name(untried.name),
      text: redactor.name(untried.text),
      workerCalls: untried.workerCalls?.map((kind) => redactor.name(kind)),
    }));
  }

  private callsOf({ records, sightings }: Recording, lessons: Lessons): HealthyCalls {
    this.ignore(sightings.filter(({ reason }) => reason === 'background'));
    const late = lateKeysIn(records);
    const asked = sightings.filter(({ from }) => from === TEST_CALLER).map(({ to }) => to);
    const byWorkers = [
      ...records.filter(({ key }) => late.has(key)),
      ...sightings.filter(({ from, reason }) => reason === 'unmarked' && !asked.includes(from)),
    ];
    for (const call of byWorkers) this.byWorkers.add(kindKeyOf(call));
    const shapesOf = (calls: CallShape[]): CallShape[] =>
      calls
        .filter(({ from }) => from !== TEST_CALLER)
        .map(({ from, to, protocol, operation }) => ({ from, to, protocol, operation }));
    return {
      test: lessons.test?.name,
      marked: shapesOf(records),
      unmarked: shapesOf(sightings.filter(({ reason }) => reason === 'unmarked')),
      assumeMarked: lessons.assumeMarked,
    };
  }
}
