import { copyProject, heckler } from '../support/heckler';

const root = copyProject('test/fixtures/outfitter');
const run = async (...args) => (await heckler(root, ['run', '--json', ...args])).json;

/** `{ 'error POST /search': 'recovered' }` */
const harmsOf = ({ executions }) =>
  Object.fromEntries(
    executions
      .slice(1)
      .map(({ faults: [{ kind, operation }], harm, verdict }) => [
        `${kind} ${operation}`,
        harm ?? verdict,
      ]),
  );

test('a retry doubles a write unless its key stays the same and is heeded', async () => {
  expect(harmsOf(await run('--faults', 'reply-error'))).toEqual({
    'reply-error HEAD /stock': 'recovered',
    'reply-error POST /graphql query Stock': 'recovered',
    'reply-error POST /search': 'recovered',
    'reply-error GET /redeem': 'doubled',
    'reply-error POST /same-key': 'recovered',
    'reply-error POST /new-key': 'doubled',
    'reply-error POST /ignored-key': 'doubled',
    'reply-error POST /graphql mutation Place': 'doubled',
  });
});

test('GraphQL also gets errors in a 200, and a hasty retry after a 429 is pointed out', async () => {
  const result = await run(
    '--no-resume',
    '--faults',
    'error,error:429',
    '--operation',
    'POST /graphql',
  );
  expect(harmsOf(result)).toMatchObject({
    'error POST /graphql mutation Place': 'recovered',
    'error:graphql POST /graphql query Stock': 'recovered',
    'error:graphql POST /graphql mutation Place': 'silent-loss',
  });
  const sentences = (rule) =>
    result.warnings.filter((it) => it.rule === rule).map((it) => it.sentence);
  expect(sentences('early-retry')).toEqual(
    Array(2).fill(expect.stringMatching(/though Retry-After asked for 1 s/)),
  );
  expect(sentences('unsafe-retry').join()).not.toContain('query Stock');
});
