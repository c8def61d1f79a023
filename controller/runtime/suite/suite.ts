// A worker's test command as a suite: which tests it has, and how to run one of them.
import { readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { posix, resolve } from 'node:path';
import { HecklerError } from '../../../wire/errors';
import { lastLines } from '../../../wire/last-lines';
import type { Launch, Stack } from '../../../wire/stack';
import { argumentsOf, commandText } from '../../config/command';
import type { Ran } from '../../model/recording';
import type { ListedTest, Misselection, SelectionFate, TestSelection } from '../../model/suite';
import type { Context } from '../context';
import { assumeRunner, findRunners, type FoundRunners } from './command/find-runners';
import { reportingScript } from './command/reporting-script';
import { TEST_RUNNERS } from './runners';
import type { ReportedTest, RunnerArguments, RunnerReport } from './runners/runner';
import { isSwitchedOff } from './switched-off';

type RunLaunch = (launch: Launch, options: { keepStdout: boolean }) => Promise<Ran>;
type Recognised = FoundRunners & { replacesEntrypoint: boolean };
type Variables = Record<string, string>;

export class Suite {
  private recognising?: Promise<Recognised>;
  private readonly files = new Map<string, Promise<string | undefined>>();

  constructor(
    private readonly context: Context,
    private readonly stack: Stack,
    private readonly runLaunch: RunLaunch,
  ) {}

  async canList(): Promise<boolean> {
    const { split } = this.context.config;
    if (split === 'none') return false;
    return typeof split === 'object' || (await this.recognise()).calls.length > 0;
  }

  /** One listing for each runner in the command. Throws `cannot-list` if one of them fails. */
  async list(): Promise<ListedTest[][]> {
    const { split } = this.context.config;
    if (typeof split === 'object') return [await this.listByCommand(argumentsOf(split.list))];
    const listings = [];
    for (const [index, { runner, args }] of (await this.recognise()).calls.entries()) {
      const { ran, report } = await this.runRunner(index, {}, (file) => runner.list(args, file));
      const tests = ran.code === 0 && report && unlessDamaged(() => runner.listed(report, args));
      if (!tests) throw cannotList(runner.name, ran);
      listings.push(tests);
    }
    return listings;
  }

  /** Runs the selection, or else the whole command, and says if anything else was what ran. */
  async run(
    selection: TestSelection | undefined,
    variables: Variables,
  ): Promise<Ran & SelectionFate> {
    const { test, split } = this.context.config;
    if (!selection) return this.launch(test === undefined ? [] : argumentsOf(test), variables);
    if (typeof split === 'object')
      return this.launch(argumentsOf(split.run), {
        ...variables,
        HECKLER_TEST: selection.tests[0].id,
      });

    const call = (await this.recognise()).calls[selection.runner];
    if (!call) throw otherCommand();
    const { runner, args } = call;
    const { ran, report } = await this.runRunner(selection.runner, variables, (file) =>
      runner.select(args, file, selection),
    );
    const reported = (report && unlessDamaged(() => runner.reported(report, selection))) ?? [];
    const misselection = misselectionOf(selection, reported, ran);
    return {
      ...ran,
      misselection,
      ranTests: reported.filter((test) => test.ran).map(({ id }) => id),
      switchedOff:
        misselection === 'skipped' &&
        (reported.every(({ leftOut }) => leftOut) ||
          (await this.areSwitchedOff(selection, report?.cwd))),
    };
  }

  /** `folder` is where their runner runs. */
  private async areSwitchedOff({ tests }: TestSelection, folder = ''): Promise<boolean> {
    const source = (await this.read(posix.join(folder, tests[0].file))) ?? '';
    return tests.every((test) => isSwitchedOff(test, source));
  }

  private async listByCommand(command: string[]): Promise<ListedTest[]> {
    const ran = await this.launch(command, {}, { keepStdout: true });
    const names = [...new Set(ran.stdout.split(/\r?\n/))].filter((name) => name.trim() !== '');
    if (ran.code !== 0 || names.length === 0) throw cannotList('`split.list`', ran);
    return names.map((name) => ({ id: name, file: '', titles: [name], filter: name }));
  }

  private async runRunner(
    index: number,
    variables: Variables,
    argumentsFor: (reportFile: string) => RunnerArguments,
  ): Promise<{ ran: Ran; report?: RunnerReport }> {
    const found = await this.recognise();
    const onHost = this.context.config.testService === undefined;
    const script = reportingScript(found, index, onHost ? tmpdir() : '/tmp', argumentsFor);
    try {
      const ran = await this.launch(
        script.command,
        { ...variables, ...script.env },
        { keepStdout: true, replacesEntrypoint: found.replacesEntrypoint },
      );
      const { output, report } = script.separate(ran);
      return { ran: { ...ran, output, stdout: '' }, report };
    } finally {
      if (onHost) await rm(script.folder, { recursive: true, force: true });
    }
  }

  private recognise(): Promise<Recognised> {
    return (this.recognising ??= this.findInCommand());
  }

  private async findInCommand(): Promise<Recognised> {
    const { test, split } = this.context.config;
    const runners = TEST_RUNNERS.filter(({ name }) => split === 'auto' || split === name);
    const service = await this.stack.testServiceCommand?.();
    const command = test === undefined ? (service?.command ?? []) : argumentsOf(test);
    const entrypoint = service?.entrypoint ?? [];
    const find = (words: string[]): Promise<FoundRunners> =>
      findRunners(commandText(words), runners, (path) => this.read(path));

    // An entrypoint is the runner itself, or else a script that goes on to the command.
    const whole = await find([...entrypoint, ...command]);
    if (whole.calls.length > 0) return { ...whole, replacesEntrypoint: true };
    const found = await find(command);
    const [named] = split === 'auto' ? [] : runners;
    const script = typeof test === 'string' ? test : commandText(command);
    return {
      ...(found.calls.length === 0 && named ? assumeRunner(script, named) : found),
      replacesEntrypoint: false,
    };
  }

  private read(path: string): Promise<string | undefined> {
    const reading = this.files.get(path) ?? this.readAnew(path);
    this.files.set(path, reading);
    return reading;
  }

  private async readAnew(path: string): Promise<string | undefined> {
    const { root, config } = this.context;
    if (config.testService === undefined)
      return readFile(resolve(root, path), 'utf8').catch(() => undefined);
    const options = { keepStdout: true, replacesEntrypoint: true };
    const { code, stdout } = await this.launch(['cat', path], {}, options);
    return code === 0 ? stdout : undefined;
  }

  private launch(
    command: string[],
    variables: Variables,
    { keepStdout = false, replacesEntrypoint = false } = {},
  ): Promise<Ran> {
    const launch = this.stack.launchTest(command, variables, { replacesEntrypoint });
    return this.runLaunch(launch, { keepStdout });
  }
}

/** A run that failed may have ended before its test began, as when a fault broke a set-up hook. */
function misselectionOf(
  { tests, wholeFile }: TestSelection,
  reported: ReportedTest[],
  { code }: Ran,
): Misselection | undefined {
  const isSelected = ({ id, file }: ListedTest): boolean =>
    wholeFile ? file === tests[0].file : tests.some((test) => test.id === id);
  if (reported.some((test) => test.ran && !isSelected(test))) return 'others';
  if (code !== 0 || reported.some(({ ran }) => ran)) return undefined;
  return reported.some(isSelected) ? 'skipped' : 'missing';
}

function unlessDamaged<Tests>(parse: () => Tests): Tests | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

function cannotList(runner: string, ran: Ran): HecklerError {
  return new HecklerError(
    'cannot-list',
    `${runner} did not list its tests.`,
    'Correct `split` or the test command, or run the suite as one test with --split none.',
    lastLines(ran.output),
  );
}

const otherCommand = (): HecklerError =>
  new HecklerError(
    'worker-differs',
    "This worker's test command does not have the runner that the controller's has.",
    'Give both the same test command and options.',
  );
