import { markQuestions, questionsOf } from '../../../controller/analysis/judge/questions';
import { outcomeId } from '../../../controller/analysis/outcome/outcome-id';
import { problemsOfTitle } from '../../support/titles';
import { differenceOf, executionOf, faultAt } from './decided';

const effect = (type, noun, more) => ({
  name: `db ${noun}`,
  noun,
  type,
  count: 1,
  source: 'store',
  ...more,
});

/** A fault on the insert into one table. `request` is how the customer's request then differs. */
function faulting(table, request, { isResent = false, uncommitted = false } = {}) {
  const insert = { to: 'db', protocol: 'mysql', operation: `INSERT INTO ${table} VALUES (?)` };
  const execution = executionOf([faultAt(insert)], differenceOf(request));
  const [entry, faulted] = execution.calls;
  const calls = [
    { ...entry, ending: 'replied', succeeded: !request?.failed },
    { ...faulted, write: true, succeeded: false, uncommitted },
    ...(isResent ? [{ ...faulted, id: 'again', occurrence: 2, fault: undefined }] : []),
  ];
  return { ...execution, calls };
}

function asked(executions) {
  const all = executions.map((execution) => ({
    execution,
    outcome: outcomeId(execution.outcome),
    verdict: execution.outcome.requests.length > 0 ? 'question' : 'recovered',
    earlier: [],
  }));
  markQuestions(all);
  return questionsOf(all);
}

const FAILURE = { got: 'server-error', status: '500', failed: true };
const many = (count, name, request) =>
  Array.from({ length: count }, (_, at) => faulting(`${name}_${at}`, request));
const losing = (table, more) =>
  faulting(table, { harm: 'silent-loss', effects: [effect('missing', table)], ...more });
const LOSSES = ['note', 'tag', 'pin'].map((table) => losing(table));

test('a driver that sends every statement again is one question, which names each harm', () => {
  const doubling = (isResent) =>
    ['post', 'comment'].map((table) =>
      faulting(table, { harm: 'doubled', effects: [effect('doubled', table)] }, { isResent }),
    );
  expect(asked(doubling(true))).toMatchObject([
    {
      text: 'Doubled: post is stored twice, and the customer gets a success (+1 alike).',
      cause: 'shop sends a statement to db again when its reply is lost.',
      also: ['Doubled: comment is stored twice, and the customer gets a success for POST /buy.'],
    },
  ]);
  expect(asked(doubling(false))).toHaveLength(2);
});

describe('losses after failed statements', () => {
  const unheeded = many(10, 'unheeded');

  test('are one question where the service goes on after most, led by the one that shows', () => {
    const shown = losing('category', {
      reply: [{ path: 'body.categories', type: 'missing-item' }],
    });
    const [question, ...others] = asked([...LOSSES, shown, ...unheeded]);
    expect(others).toEqual([]);
    expect(question.text).toContain('an item missing from categories, and no category (+3 alike)');
    expect(problemsOfTitle(question.text)).toEqual([]);
    expect(question.also).toHaveLength(3);
    expect([question.executions.length, question.executions[0]]).toEqual([4, shown.id]);
  });

  test('take in the loss that an outage brings, once every retry has been refused', () => {
    const { calls, ...lost } = losing('shelf');
    const refused = [1, 2].map((occurrence) => ({ ...calls[1], occurrence, fault: 'outage' }));
    const outage = { ...lost, calls: [calls[0], ...refused] };
    expect(asked([...LOSSES, outage, ...unheeded])).toHaveLength(1);
  });

  test('are separate mistakes in a small app', () => {
    expect(asked(LOSSES)).toHaveLength(3);
  });

  test('are separate mistakes where most failures reach the customer', () => {
    const heeded = many(20, 'heeded', { ...FAILURE, harm: 'clean-failure' });
    const questions = asked([...LOSSES, ...unheeded, ...heeded]);
    expect(questions.filter(({ harm }) => harm === 'silent-loss')).toHaveLength(3);
  });

  test.each([
    ['money', effect('missing', 'refund')],
    ['a mail', effect('missing', 'mail', { source: 'call', leavesApp: true })],
  ])('never take in the loss of %s', (_what, lost) => {
    const [first, second] = asked([...LOSSES, losing('x', { effects: [lost] }), ...unheeded]);
    expect([first.text, first.also]).toEqual([expect.stringContaining(lost.noun), undefined]);
    expect(second.also).toHaveLength(2);
  });
});

test.each([
  [false, 1],
  [true, 3],
])(
  'where a service uses transactions is %s, three halves done are %i questions',
  (uncommitted, count) => {
    const halves = ['note', 'tag', 'pin'].map((table) => {
      const effects = [effect('remains', `${table} head`), effect('missing', table)];
      return faulting(table, { ...FAILURE, harm: 'half-done', effects }, { uncommitted });
    });
    expect(asked(halves)).toHaveLength(count);
  },
);

test('with no transaction, a failure that leaves all the steps is asked with those that leave some', () => {
  const halves = ['note', 'tag', 'pin'].map((table) => {
    const rest = effect(table === 'pin' ? 'remains' : 'missing', table);
    const effects = [effect('remains', `${table} head`), rest];
    return faulting(table, { ...FAILURE, harm: 'half-done', effects });
  });
  expect(asked(halves)).toMatchObject([{ cause: expect.stringContaining('no transaction') }]);
});

describe('a service that uses transactions', () => {
  const inTransaction = (table, request) => faulting(table, request, { uncommitted: true });
  const mail = (type, noun) => effect(type, noun, { source: 'call', leavesApp: true });
  const charge = effect('remains', 'charge', { source: 'call', leavesApp: true, money: '$5' });

  test('is asked once about the mails that it drops, but apart about a lost row', () => {
    const losses = [
      mail('missing', 'receipt'),
      mail('missing', 'welcome'),
      effect('missing', 'pin'),
    ];
    const questions = asked(
      losses.map((lost) => inTransaction(lost.noun, { harm: 'silent-loss', effects: [lost] })),
    );
    expect(questions.map(({ also }) => also?.length)).toEqual([1, undefined]);
  });

  test('is asked once about failures after its commit, and apart if money has moved', () => {
    const stored = effect('remains', 'order');
    const left = [[stored], [stored, mail('missing', 'receipt')], [stored, charge]];
    const questions = asked(
      left.map((effects, at) =>
        inTransaction(`t${at}`, {
          ...FAILURE,
          request: `shop POST /${at}`,
          harm: 'half-done',
          effects,
        }),
      ),
    );
    expect(questions.map(({ executions }) => executions.length).sort()).toEqual([1, 2]);
    expect(questions.find(({ also }) => !also).text).toContain('charged $5');
  });

  test('is asked once about its deaths, whatever else they bring, unless that is money', () => {
    const outcomes = [
      undefined,
      { harm: 'silent-loss', effects: [mail('missing', 'receipt')] },
      { ...FAILURE, harm: 'half-done', effects: [charge] },
    ];
    const deaths = outcomes.map((request, at) => {
      const execution = inTransaction(`t${at}`, request ?? { ...FAILURE, harm: 'clean-failure' });
      return { ...execution, outcome: { ...execution.outcome, crashed: ['shop'] } };
    });
    expect(
      asked(deaths)
        .map(({ cause }) => cause)
        .sort(),
    ).toEqual(['shop dies when a call to db fails.', undefined]);
  });

  test('is asked once about its races, led by the record that the others point to', () => {
    const racing = (table, request) => {
      const { calls, ...execution } = inTransaction(table, { raced: true, ...request });
      const [entry, write] = calls;
      return {
        ...execution,
        calls: [
          { ...entry, fault: 'race' },
          { ...write, fault: undefined },
        ],
      };
    };
    const line = effect('doubled', 'line', { changes: [{ path: 'parcelId', type: 'changed' }] });
    const questions = asked([
      racing('a', { harm: 'doubled', effects: [line, effect('doubled', 'parcel')] }),
      racing('b', { harm: 'doubled', effects: [effect('doubled', 'user')] }),
      racing('c', { harm: 'race', effects: [effect('changed', 'seat')] }),
    ]);
    expect(questions).toMatchObject([{ text: expect.stringMatching(/^Doubled: parcel /) }]);
  });
});
