test('a pause while a sidecar starts does not set its clock apart from the others', async () => {
  const read = performance.now.bind(performance);
  jest.spyOn(performance, 'now').mockImplementationOnce(() => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
    return read();
  });
  const { now } = await import('../../proxy/recording/clock');
  const shared = () => Number(process.hrtime.bigint()) / 1e6;
  const [before, time, after] = [shared(), now(), shared()];
  expect(time).toBeGreaterThan(before - 5);
  expect(time).toBeLessThan(after + 5);
});
