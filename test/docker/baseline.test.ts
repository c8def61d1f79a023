import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { arcade, arcadeAt } from '../support/arcade';
import { uniqueName } from '../support/compose';
import { heckler, scratch } from '../support/heckler';
import { describeWith } from '../support/requires';

describeWith(['docker'], 'a baseline of containers', () => {
  test('serves another checkout, where only the plans of a rebuilt image run again', async () => {
    const config = { mode: 'compose', faults: ['error'], idle: '0s', settle: '100ms' };
    const { root } = await arcade({ tests: 2, routes: 2, inFile: 2, config });
    const search = (folder) => heckler(folder, ['run', '--json', '--free-ports']);
    expect((await search(root)).json.executions).toHaveLength(3);

    const other = arcadeAt(join(scratch(), uniqueName('checkout')));
    cpSync(root, other.root, {
      recursive: true,
      filter: (path) => !path.includes('.heckler/runs'),
    });
    other.rewrite('shop', { hides: true });
    const { json, stderr } = await search(other.root);
    expect(stderr.match(/^\[.*/gm)).toEqual([expect.stringContaining('shop → bank')]);
    expect(json.notices).toContain('Changed since the baseline: shop.');
    expect(json.executions).toHaveLength(3);
    expect(json.questions[0]).toMatchObject({ harm: 'silent-loss', executions: json.baseline.new });
  }, 300_000);
});
