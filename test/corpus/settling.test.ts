import { Settling } from '../../controller/analysis/interpret/settling';
import { harmOf } from '../../controller/analysis/outcome/outcome-id';
import { learnFrom, learningOf, replying } from './recordings';

const shop = learningOf('decline-in-200');
const HEALTHY = shop.recordings.at(-1);
const takenUnder = (kind) =>
  shop.taken.find(({ plan: [fault] }) => fault?.kind === kind && fault.path.at(-1).to === 'bank');

/** Concludes a plan, with `recordingFor` in place of a stack. */
function conclude(usualReply, plan, recordingFor) {
  const recordings = shop.recordings.map((it) => replying(it, usualReply));
  const { reference, redactor } = learnFrom({ ...shop, recordings });
  const steps = new Settling(reference, redactor).conclude(plan);
  const asked = [];
  let step = steps.next();
  while (!step.done) {
    const kind = step.value[0]?.kind ?? 'healthy';
    const turn = asked.filter((earlier) => earlier === kind).length;
    asked.push(kind);
    step = steps.next({ ...recordingFor(kind, turn), durationMs: 100 });
  }
  const { outcome } = step.value.execution;
  return { harm: harmOf(outcome), outcome, asked, finished: step.value };
}

describe('a success with other content, after the reply to a charge is lost,', () => {
  const { plan } = takenUnder('reply-lost');
  const harmIf = (replies) =>
    conclude({ antwort: 'ja' }, plan, (kind) =>
      replying(takenUnder(kind).recording, { antwort: replies[kind] }),
    ).harm;

  test('tells of a failure if a charge that never arrives gives the same', () => {
    expect(harmIf({ 'reply-lost': 'nein', reset: 'nein' })).toBe('half-done');
  });

  test('tells of none if that gives another', () => {
    expect(harmIf({ 'reply-lost': 'bald', reset: 'nein' })).toBe('wrong-reply');
  });
});

describe('a flag that the first healthy runs never showed', () => {
  const plan = takenUnder('reset').plan.map((fault) => ({ ...fault, kind: 'delay' }));
  const delayed = {
    ...HEALTHY,
    records: HEALTHY.records.map((call) =>
      call.to === 'bank' ? { ...call, fault: 'delay' } : call,
    ),
  };
  const concludeWith = (isSetIn) =>
    conclude({ survey: false }, plan, (kind, turn) =>
      replying(kind === 'healthy' ? HEALTHY : delayed, { survey: isSetIn[kind](turn) }),
    );

  test('is learned from further ones, if the plan does not always set it', () => {
    const { harm, outcome } = concludeWith({ delay: (at) => at < 3, healthy: (at) => at === 9 });
    expect(harm).toBeUndefined();
    expect(outcome.excuses).toEqual([
      { basis: 'measured', about: 'body.survey of shop POST /pay', because: expect.any(String) },
    ]);
  });

  test('does not hide a repeat in which the test failed', () => {
    const failed = { ...replying(delayed, {}, '503'), test: { ...HEALTHY.test, code: 1 } };
    const { finished } = conclude({ survey: false }, plan, (kind, turn) => {
      if (kind === 'healthy') return replying(HEALTHY, { survey: turn === 2 });
      return turn === 2 ? failed : replying(delayed, { survey: true });
    });
    expect(finished.repeats.map(({ execution }) => execution.test.result)).toEqual(['failed']);
  });

  test('is told by the first run, if that leaves the app unable to make the call again', () => {
    const { finished, asked } = conclude({ survey: false }, plan, (_, turn) =>
      replying(turn === 0 ? delayed : HEALTHY, { survey: true }),
    );
    expect(finished.execution.calls.some(({ fault }) => fault)).toBe(true);
    expect(asked).toEqual(['delay', 'delay']);
  });

  test('is a wrong reply, with no further healthy run, if the plan always sets it', () => {
    const { harm, asked } = concludeWith({ delay: () => true });
    expect(harm).toBe('wrong-reply');
    expect(asked).not.toContain('healthy');
  });

  test.each([
    ['no healthy run sets it', () => false],
    ['the app has been setting it ever since', () => true],
  ])('is a wrong reply if %s', (_case, healthy) => {
    expect(concludeWith({ delay: (at) => at === 0, healthy }).harm).toBe('wrong-reply');
  });
});
