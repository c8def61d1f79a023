import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { copyProject, heckler } from '../support/heckler';

test('a decision holds no customer data, and still covers just its outcome', async () => {
  const root = copyProject('test/fixtures/clinic');
  const { questions } = (await heckler(root, ['run', '--json'])).json;
  expect(JSON.stringify(questions)).toContain('firstlogin');
  for (const { id } of questions) await heckler(root, ['decide', id, 'allow', '--reason', 'Why']);

  const committed = readdirSync(join(root, 'heckler'), { recursive: true })
    .filter((path) => path.endsWith('.yaml'))
    .map((path) => `${path}\n${readFileSync(join(root, 'heckler', path), 'utf8')}`)
    .join('\n');
  expect(committed).not.toMatch(/Sample|555 01|firstlogin|otherlogin|Condition|40017733/);
  for (const readable of ['north wing', 'discharged', 'body.diagnosis', 'GET /files/own'])
    expect(committed).toContain(readable);

  expect((await heckler(root, ['run'])).code).toBe(0);
  const other = await heckler(root, ['replay'], { env: { DIAGNOSIS: 'Condition Y' } });
  expect(other.code).toBe(3);
});
