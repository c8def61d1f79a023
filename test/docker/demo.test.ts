import { copyDemo, expectTutorialIds, FIRST_DRAFT_RESULTS, resultsOf } from '../support/demo';
import { heckler } from '../support/heckler';
import { describeWith } from '../support/requires';

describeWith(['docker'], 'TartanTickets on Compose', () => {
  test('24 faults fire, with the same results as in local mode', async () => {
    const { code, json } = await heckler(copyDemo().folder, ['run', '--free-ports', '--json']);

    expect(json).toMatchObject({ status: 'failed', pending: 0, provenance: { mode: 'compose' } });
    expect(code).toBe(1);
    expect(json.executions).toHaveLength(25);
    expect(resultsOf(json)).toEqual(FIRST_DRAFT_RESULTS);
    expect(json.findings[0].sentence).toMatch(/^Half done: .*charged \$10.*confirm.*reply is lost/);
    expectTutorialIds(json);
    expect(json.notIntercepted).toEqual([]);
  }, 600_000);
});
