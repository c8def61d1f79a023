import type { JobTable } from '../../../wire/late-work';
import {
  concerns,
  isUsedByApp,
  likelyJobTables,
  roleShown,
  sharesSchema,
} from '../../analysis/late-work/job-tables';
import type { Recording } from '../../model/recording';
import type { HealthySeries } from './healthy-series';
import { lessonsOf, teach } from './late-lessons';

/** Takes each likely table for a queue's own, and runs the test to see whether jobs pass through it. */
export async function learnJobTables(series: HealthySeries, latest: Recording): Promise<Recording> {
  const { jobTables, idle, slowIdle = [] } = lessonsOf(series);
  const tried = likelyJobTables(latest, [...idle, ...slowIdle])
    .filter(({ table }) => !jobTables.some((it) => it.table === table && it.role !== 'unproven'))
    .map((claim) => ({ ...claim, sharesSchema: sharesSchema(claim, latest) }));
  // An earlier test may only have queued its jobs.
  const used = jobTables.filter((it) => it.role === 'own' && isUsedByApp(it, latest));
  const sharing = jobTables.filter((it) => !it.sharesSchema && sharesSchema(it, latest));
  if (tried.length + used.length + sharing.length === 0) return latest;
  for (const claim of tried) series.untried.ignoreAll((call) => concerns(claim, call));
  const known = jobTables
    .filter(({ table }) => !tried.some((it) => it.table === table))
    .map((it): JobTable => ({
      ...it,
      ...(used.includes(it) && { role: 'business' }),
      ...(sharing.includes(it) && { sharesSchema: true }),
    }));
  const runWith = (more: JobTable[]): Promise<Recording> => {
    teach(series, { jobTables: [...known, ...more] });
    return series.runAgain();
  };

  const trial = await runWith(tried.map((claim) => ({ ...claim, role: 'own' })));
  const shown = tried.flatMap((claim) => {
    const role = roleShown(claim, trial);
    return role ? { ...claim, role } : [];
  });
  return shown.filter(({ role }) => role === 'own').length === tried.length
    ? trial
    : runWith(shown);
}
