import { CHARGE, executionOf, kiosk, TEXT } from '../support/kiosk';

test('a caller that crashes after a payment leaves it half done, and is started again', async () => {
  const app = kiosk();
  app.steps([CHARGE, TEXT]);
  const result = await app.json('run', ['--faults', 'crash']);

  // The dependency did its work, and the caller went no further.
  const afterPayment = executionOf(result, 'bank crash');
  expect(afterPayment).toMatchObject({ harm: 'half-done', faults: [{ fired: true }] });
  expect(afterPayment.calls.map(({ to }) => to)).toEqual(['bank']);
  expect(afterPayment.sentence).toMatch(/caller crashes/);
  // Only a kiosk that came back can have made these calls.
  expect(executionOf(result, 'phone crash').calls.map(({ to }) => to)).toEqual(['bank', 'phone']);
  expect(result.executions.map(({ verdict }) => verdict)).not.toContain('inconclusive');
  expect(JSON.stringify(result)).not.toMatch(/kiosk (crashed|dies)|no-timeout/);
});
