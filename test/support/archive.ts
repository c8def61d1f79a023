import { runJson } from './compose';

/** Fails the call that follows the archive's write, on a route that cleans up and on one that does not. */
export async function failIndexing(root, flags = []) {
  const narrow = ['--faults', 'error', '--service', 'index', '--no-tls', '--settle', '100ms'];
  const run = await runJson(root, [...narrow, ...flags], ['node', 'test.js', 'tidy', 'plain']);
  const faulted = (run.executions ?? []).filter(({ faults }) => faults.length > 0);
  const outcomeOn = (route) => faulted.find(({ faults }) => faults[0].operation.includes(route));
  const [tidy, plain] = ['tidy', 'plain'].map(outcomeOn);
  const { effects } = run.questions?.find(({ harm }) => harm === 'half-done') ?? {};
  return {
    ...run,
    tidy,
    plain,
    left: effects?.map(({ name }) => name),
    said: run.notices?.join('\n'),
  };
}
