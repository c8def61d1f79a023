import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { kindsFor } from '../../../controller/analysis/search/bound';
import { explore } from '../../../controller/analysis/search/explore';
import { planId } from '../../../controller/analysis/search/plan';
import { boundOf, loadConfig } from '../../../controller/config/load';
import { scratch } from '../../support/heckler';

function kinds(config, call) {
  const root = scratch();
  writeFileSync(join(root, 'heckler.yaml'), config);
  const base = { parent: 'entry', protocol: 'http', operation: 'POST /hooks', write: true };
  return kindsFor({ ...base, ...call }, boundOf(loadConfig(root, { flags: {} })));
}

const delivery = { write: false, delivery: true };

test('by default, only deliveries and callbacks are duplicated', () => {
  expect(kinds('', {})).not.toContain('duplicate');
  expect(kinds('', { callback: true })).toEqual(expect.arrayContaining(['error', 'duplicate']));
  expect(kinds('', { ...delivery, protocol: 'amqp' })).toEqual(['reset', 'duplicate']);
});

test("a store's job can be repeated, and its notification cut", () => {
  expect(kinds('', { ...delivery, protocol: 'redis' })).toEqual(['duplicate']);
  expect(kinds('', { ...delivery, protocol: 'postgres', notification: true })).toEqual(['reset']);
});

test('a fault that is named is tried wherever it can land', () => {
  expect(kinds('faults: [duplicate]', {})).toEqual(['duplicate']);
  expect(kinds('faults: [timeout]', { ...delivery, protocol: 'amqp' })).toEqual(['timeout']);
});

test('by default, only a write over HTTP or gRPC is answered with an error after its work', () => {
  const calls = [{}, { protocol: 'grpc' }, { write: false }, { protocol: 'redis' }];
  const tried = calls.map((call) => kinds('', call).includes('reply-error'));
  expect(tried).toEqual([true, true, false, false]);
});

test.each([
  [{}, 'error reset reply-lost corrupt duplicate'],
  [{ operation: 'HEAD /stock' }, 'error reset reply-lost duplicate'],
  [{ streamed: true }, 'error reset reply-lost'],
  [{ unanswered: true }, 'error reset'],
  [{ protocol: 'redis', operation: 'QUEUE INCR n' }, 'reset'],
  [{ operation: 'POST /api query Stock', unanswered: true }, 'error reset error:graphql'],
])('on %j, only the faults that can fire are planned', (call, expected) => {
  const all = 'faults: [error, reset, reply-lost, corrupt, duplicate]';
  expect(kinds(all, call).join(' ')).toBe(expected);
});

test('a host outside the stack is sent a call twice only once it is named', () => {
  const call = { from: 'shop', to: 'api.example.com:443', outside: true, callback: true };
  const chosen = 'faults: [error, duplicate]\n';
  expect(kinds('', call)).not.toContain('duplicate');
  expect(kinds(`${chosen}services: [shop]`, call)).toEqual(['error']);
  expect(kinds(`${chosen}services: ['api.example.com:443']`, call)).toContain('duplicate');
});

test('by default, a write inside a transaction also meets a deadlock', () => {
  const write = { protocol: 'mysql', operation: 'UPDATE t SET n = ?', uncommitted: true };
  expect(kinds('', write)).toContain('error:1213');
  expect(kinds('', { ...write, protocol: 'postgres' })).toContain('error:40P01');
  expect(kinds('', { ...write, uncommitted: false })).not.toContain('error:1213');
  expect(kinds('', { ...write, write: false })).not.toContain('error:1213');
  expect(kinds('faults: [error]', write)).toEqual(['error']);
});

test("a deadlock that is retried is made to last only at its transaction's last write", () => {
  const [from, to, protocol] = ['shop', 'db', 'postgres'];
  const statement = (id, startMs, more = {}) => ({
    ...{ id, operation: id, parent: 'entry', from, to, protocol, occurrence: 1, discriminator: {} },
    ...{ write: true, uncommitted: id !== 'commit', succeeded: true, startMs, endMs: startMs + 1 },
    ...more,
  });
  const entry = statement('entry', 0, { parent: null, protocol: 'http', uncommitted: false });
  const calls = [entry, statement('debit', 10), statement('credit', 20), statement('commit', 30)];
  const ran = (plan, calls) => ({
    ...{ id: planId(plan), plan, calls, troubles: [] },
    ...{ test: { result: 'passed', failedChecks: [] }, outcome: { requests: [] } },
  });
  const retried = calls.slice(1, 3).map((call) => {
    const failed = { ...call, fault: 'error:40P01', succeeded: false };
    const again = { ...call, id: 'again', occurrence: 2, startMs: 50, endMs: 51 };
    return ran([{ kind: 'error:40P01', path: [entry, call] }], [entry, failed, again]);
  });
  const executions = new Map([ran([], calls), ...retried].map((it) => [it.id, it]));
  const { pending } = explore(executions, boundOf(loadConfig(scratch(), { flags: {} })));
  const outages = pending.flat().filter(({ kind }) => kind.startsWith('outage'));
  expect(outages.map(({ path }) => path.at(-1).id)).toEqual(['credit']);
});
