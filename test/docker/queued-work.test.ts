import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { stableName } from '../../compose/stack/names';
import { composeFixture, docker, leftovers, runJson } from '../support/compose';
import { repository } from '../support/heckler';
import { describeWith } from '../support/requires';

describeWith(['docker'], 'a shop, a worker and a RabbitMQ that starts late, with no config', () => {
  const root = composeFixture('receipts');
  let result;
  const executionOf = (operation, kind) =>
    result.executions.find(
      ({ faults: [fault] }) => fault?.operation === operation && fault.kind === kind,
    );

  beforeAll(async () => {
    const amqplib = join('node_modules', 'amqplib');
    cpSync(join(repository, amqplib), join(root, amqplib), { recursive: true });
    const flags = ['--faults', 'error,crash', '--hold-limit', '3s'];
    const operations = ['POST /charges', 'PUBLISH receipts', 'DELIVER receipts', 'POST /mails'];
    flags.push(...operations.flatMap((operation) => ['--operation', operation]));
    result = await runJson(root, flags, ['node', 'check.js']);
    expect(result.error).toBeUndefined();
  }, 600_000);

  test.each([
    ['PUBLISH receipts', 'error', 'silent-loss'],
    ['POST /charges', 'crash', 'half-done'],
    ['POST /mails', 'crash', 'doubled'],
    ['DELIVER receipts', 'crash', 'doubled'],
    ['DELIVER receipts', 'error', undefined],
  ])('%s under %s has the harm %s', (operation, kind, expected) => {
    const { harm, faults, reasons } = executionOf(operation, kind);
    expect({ harm, fired: faults[0].fired, reasons }).toEqual({ harm: expected, fired: true });
  });

  test('a message that is never acknowledged is part of its outcome, and of no other', () => {
    const stuck = result.executions.filter(({ sentence }) => /stays in the queue/.test(sentence));
    expect(stuck).toEqual([executionOf('POST /mails', 'error')]);
    expect(stuck[0].sentence).toContain('broker receipts');
  });

  test("the app's image holds its files, and none of Heckler's", async () => {
    const image = `${stableName(root)}:provider`;
    const files = (await docker(['run', '--rm', image, 'ls', '-A', '/app'])).split('\n');
    expect(files).toContain('app.js');
    expect(files).not.toContain('.heckler');
    expect(await leftovers(root)).toEqual([]);
  });
});
