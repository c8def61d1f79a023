import { referenceToShare } from '../../../controller/analysis/interpret/reference';
import { learnSecrets, redactEvidence } from '../../../controller/analysis/interpret/secrets';
import { presentable } from '../../../controller/analysis/outcome/finding/novel-values';
import { callEffects } from '../../../controller/analysis/outcome/history/call-effects';
import { Redactor } from '../../../wire/redaction';
import { learnFrom, request, snapshot } from './snapshots';

const recordingOf = (stateChanges) => ({
  ...{ records: [], logs: {}, declared: {}, report: { observations: {} } },
  stateChanges,
});

test('changed rows lose their secrets, by column, by key and by table', () => {
  const rows = [
    { table: 'users', after: { name: 'Ada', api_key: 'Ab1-column', note: 'Ab1-table' } },
    { table: 'otp:{id}', isKey: true, after: { key: 'otp:17', value: '4821' } },
    { table: 'authtoken_token', after: { key: 'Ab1-table', user_id: 17 } },
  ];
  const redactor = new Redactor([]);
  learnSecrets(recordingOf(rows), redactor);
  const evidence = {
    calls: {},
    observations: {},
    logs: { app: 'saw Ab1-column' },
    testOutput: '',
    rows,
  };
  const stored = JSON.stringify(redactEvidence(evidence, redactor));
  expect(stored).not.toMatch(/Ab1|4821/);
  expect(stored).toContain('"name":"Ada"');
});

test('a reply that is one tag loses its secret, and a PIN gets no digest', () => {
  const page = (text, pin) => ({ page: `<input name="csrf_token" value="${text}">`, pin });
  const { compare } = learnFrom((run) => snapshot(run, [request('GET /', page('one', '1111'))]));
  const difference = compare(snapshot(9, [request('GET /', page('Ab1-other', '2222'))]));
  expect(presentable(difference, new Redactor([])).requests[0].reply).toMatchObject([
    { value: expect.stringMatching(/^<input name="csrf_token" value="\[redacted \w{4}\]">$/) },
    { value: '[redacted]', usual: '[redacted]' },
  ]);
});

test('two writes that differ only in a secret are two different effects', () => {
  const put = (token) => ({
    name: { id: token, to: 'pay', protocol: 'http', operation: 'PUT /card', discriminator: {} },
    record: {
      ...{ to: 'pay', protocol: 'http', operation: 'PUT /card', write: true },
      request: { headers: [], body: '{"token":"[redacted]"}' },
      exactRequest: { body: JSON.stringify({ token }), hidden: [] },
      reply: { class: 'success', headers: [], body: '' },
    },
  });
  const caused = ['one', 'one', 'two'].map((token) => ({ ...put(token), children: [] }));
  const effects = callEffects(
    { key: 'buy', caused },
    { stores: [], relayed: [], stateful: [], observed: [] },
  );
  expect(effects.map(({ value }) => value)).toEqual([{ token: 'one' }, { token: 'two' }]);
});

test('a reference goes to other machines without its samples or any secret', () => {
  const redactor = new Redactor([]);
  redactor.addSecrets(['Ab1-known']);
  const reference = {
    baseline: { format: 2, samples: ['Ab1-sample'] },
    healthyReply: 'Ab1-reply',
    exactNames: { id: { operation: 'GET /Ab1-exact' } },
    naming: { literals: ['GET /keys/Ab1-known'] },
    noise: [{ operation: '^GET /poll/Ab1-known$' }],
  };
  const shared = referenceToShare(reference, redactor);
  expect(JSON.stringify(shared)).not.toContain('Ab1');
  expect('GET /poll/Ab1-known').toMatch(new RegExp(shared.noise[0].operation));
});
