import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { Flow } from '../../proxy/protocols/ordered/flow';
import { ValueReader } from '../../proxy/protocols/redis/value';
import { CAPTURE_LIMIT } from '../../wire/call';

const blob = (length) => `$${length}\r\n${'x'.repeat(length)}\r\n`;

test('a value of any size keeps its end withheld, and loses nothing', async () => {
  const lengths = fc.array(fc.nat({ max: 2 * CAPTURE_LIMIT }), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(lengths, async (sizes) => {
    const sent = `*${sizes.length}\r\n${sizes.map(blob).join('')}`;
    const source = new PassThrough();
    const flow = new Flow(source, new PassThrough());
    let spilt = '';
    source.write(`${sent}+next\r\n`);
    await new ValueReader(flow, () => (spilt += flow.take())).read();
    expect(flow.withheld).toBeGreaterThan(0);
    expect(flow.withheld).toBeLessThan(2 * CAPTURE_LIMIT);
    expect(spilt + flow.take() === sent).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 100, examples: [[Array(72).fill(900)]] });
});
