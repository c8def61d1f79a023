// Four products that others wrote, each searched with no config.
import { resolve } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { inCorpus } from '../corpus/entries';
import { readLabels } from '../corpus/labels';
import { REAL_APPS, type RealApp } from '../real-apps/apps';
import { bareSuiteMs } from '../real-apps/bare-suite';
import { figuresOf } from '../real-apps/figures';
import { install, loadImage } from '../real-apps/install';
import { search } from '../real-apps/search';
import type { Figure } from './rounds';

const NAMES = REAL_APPS.map(({ name }) => name).join(',');

function appNamed(name: string): RealApp {
  const app = REAL_APPS.find((known) => known.name === name);
  if (!app) throw new InvalidArgumentError(`Choose from: ${NAMES}.`);
  return app;
}

const command = new Command('npm run bench -- real-apps')
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .argument('[flags...]', 'after a second --, further flags for `heckler run`')
  .option('--apps <list>', `some of ${NAMES}`, (list) => list.split(',').map(appNamed))
  .option('--max-time <duration>', 'the time budget of each search', '20m')
  .option('--install', 'only download the apps, which needs a route out and no engine')
  .option('--record', 'keep the recordings for `npm run corpus`, in place of the last ones')
  .option('--cli <file>', "another build's dist/heckler.cjs", (file) => resolve(file));

export default async function* measure(args: string[]): AsyncGenerator<Figure> {
  const { apps = REAL_APPS, ...options } = command.parse(args, { from: 'user' }).opts();
  for (const app of apps) {
    const named = (figure) => ({ ...figure, measure: `${app.name}: ${figure.measure}` });
    try {
      install(app);
      if (!options.install) yield* (await explore(app, options)).map(named);
    } catch (error) {
      yield named({ measure: 'could not run', value: error.message, met: false });
    }
  }
}

async function explore(app: RealApp, { maxTime, record, cli }): Promise<Figure[]> {
  const labels = readLabels(inCorpus('labels', `${app.name}.yaml`));
  loadImage(app);
  const bareMs = await bareSuiteMs(app);
  const flags = [`--max-time=${maxTime}`, ...command.args];
  return figuresOf(await search(app, flags, { record, cli }), bareMs, labels);
}
