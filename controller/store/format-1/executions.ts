// The executions of a run of format 1, with each inventory turned into a difference. That is
// rougher than today's comparison, since nothing was stored of what the stores held.
import { moneyIn } from '../../analysis/outcome/values/money';
import type {
  Difference,
  EffectDifference,
  EffectSource,
  Harm,
  RequestDifference,
} from '../../model/difference';
import type { ControlRun, Execution } from '../../model/execution';
import { canonical, fingerprint } from '../../model/fingerprint';
import { HEALTHY } from '../../model/plan';
import type { Inventory } from './inventory';

interface OldExecution extends Omit<Execution, 'outcome' | 'controls' | 'otherRuns'> {
  outcome: Inventory;
  /** Of a control that was not rejected, only the id of the outcome that it pretended was kept. */
  controls: (ControlRun & { outcome?: string })[] | null;
  otherRuns?: Pick<OldExecution, 'outcome' | 'test'>[];
}

/** `others` are the healthy executions of a split suite's tests, which the run's header holds. */
export function migrateExecutions(stored: unknown[], others: unknown[] = []): Execution[] {
  const executions = stored as OldExecution[];
  const known = [...(others as OldExecution[]), ...executions];
  const healthyOnes = known.filter(({ id }) => id.startsWith(HEALTHY));
  const byId = new Map(known.map(({ outcome }) => [fingerprint(outcome), outcome]));
  return executions.map((execution) => {
    const { outcome, controls, otherRuns, testName } = execution;
    const healthy = healthyOnes.find((one) => one.testName === testName)?.outcome ?? outcome;
    const migrate = (inventory: Inventory): Difference => differenceOf(inventory, healthy);
    const migrateControl = (control: ControlRun & { outcome?: string }): ControlRun => {
      const pretended = byId.get(control.outcome ?? '');
      return { ...control, pretends: pretended && migrate(pretended) };
    };
    return {
      ...execution,
      outcome: migrate(outcome),
      controls: controls && controls.map(migrateControl),
      otherRuns: otherRuns?.map((run) => ({ ...run, outcome: migrate(run.outcome) })),
      rough: true,
    };
  });
}

function differenceOf(outcome: Inventory, healthy: Inventory): Difference {
  const { customer, unreported, crashed } = outcome;
  const names = Object.keys({ ...healthy.observations, ...outcome.observations });
  const tables = names.map((name): Table => {
    const [records = [], usual = []] = [outcome, healthy].map((one) => one.observations[name]);
    // Without observations, format 1 listed the writes that dependencies had acknowledged.
    const source = [...records, ...usual].includes('acknowledged') ? 'call' : 'observation';
    return { name, source, records, usual };
  });
  const usualReplies = new Set(healthy.customer.map(canonical));
  const unusual = customer.filter((reply) => !usualReplies.has(canonical(reply)));
  const failure = unusual.find(({ got }) => got !== 'success');
  const effects = tables
    .filter(({ name }) => !unreported?.includes(name))
    .flatMap((table) => effectsIn(table, failure !== undefined));

  // The file does not say which request caused an effect.
  const harmed = failure ?? unusual[0] ?? (effects.length > 0 ? customer.at(-1) : undefined);
  const requests = [...new Set([...unusual, ...(harmed ? [harmed] : [])])].map(
    (reply): RequestDifference => {
      const own = reply === harmed ? effects : [];
      const hasOtherBody = reply.got === 'success' && unusual.includes(reply);
      return {
        request: reply.request,
        got: reply.got,
        ...(reply.got.endsWith('error') && { status: reply.got.replace('-', ' ') }),
        reply: hasOtherBody ? [{ path: 'body', type: 'changed', value: reply.body }] : [],
        effects: own,
        harm: harmOf(reply.got !== 'success', own),
      };
    },
  );
  const amountsOf = (records: unknown[]): (string | null)[] =>
    records.map((record) => moneyIn(record) ?? null);
  return {
    format: 2,
    ...{ requests, unreported, crashed },
    counts: tables.map(({ name, source, records, usual }) => ({
      ...{ name, source },
      amounts: amountsOf(records),
      usualAmounts: amountsOf(usual),
    })),
    requestCount: healthy.customer.length,
  };
}

interface Table {
  name: string;
  source: EffectSource;
  records: unknown[];
  usual: unknown[];
}

function effectsIn({ name, source, records, usual }: Table, failed: boolean): EffectDifference[] {
  const money = moneyIn(records[0] ?? usual[0]);
  const effect = (type: EffectDifference['type'], count: number): EffectDifference[] =>
    count > 0 ? [{ name, noun: name, type, count, source, money }] : [];
  const growth = records.length - usual.length;
  const kept = Math.min(records.length, usual.length);
  if (growth === 0 && canonical(records) !== canonical(usual)) return effect('changed', 1);
  return [
    ...effect('missing', -growth),
    ...effect(usual.length > 0 ? 'doubled' : 'extra', growth),
    ...effect('remains', failed ? kept : 0),
  ];
}

function harmOf(failed: boolean, effects: EffectDifference[]): Harm {
  const types = effects.map(({ type }) => type);
  if (types.includes('doubled')) return 'doubled';
  if (failed) return types.every((type) => type === 'missing') ? 'clean-failure' : 'half-done';
  return types.includes('missing') ? 'silent-loss' : 'wrong-reply';
}
