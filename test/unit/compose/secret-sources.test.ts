import { join } from 'node:path';
import { secretSourcesOf } from '../../../compose/project/secret-sources';
import { loadConfig } from '../../../controller/config/load';
import { learnStackSecrets, redactorFor } from '../../../controller/config/secrets';
import { projectOf } from '../../support/compose';

test("a stack's secrets are learned from its variables, commands, secrets, mounts and builds", () => {
  const root = projectOf({
    'keys/one': 'Ab1-in-secret\n',
    'keys/app.json': '{"db":{"password":"Ab1-in-mount"},"region":"Ab1-ordinary"}',
    'web/.env.production': 'SIGNING_KEY=Ab1-in-build',
    'web/package.json': '{"dependencies":{"js-tokens":"Ab1-version"}}',
  });
  const web = {
    environment: {
      PAYMENT_KEY: 'Ab1-in-variable',
      URL: 'amqp://app:Ab1-in-url@queue',
      UNSET: null,
    },
    command: ['sh', '-c', 'DB_PW=Ab1-in-line serve --token Ab1-in-flag'],
    build: { context: join(root, 'web') },
    volumes: [{ type: 'bind', source: join(root, 'keys/app.json'), target: '/app.json' }],
  };
  const model = { services: { web }, secrets: { one: { file: join(root, 'keys/one') } } };
  const config = loadConfig(root, { flags: {} });
  learnStackSecrets(root, config, secretSourcesOf(model));

  const secrets = ['secret', 'mount', 'build', 'variable', 'url', 'line', 'flag'];
  const values = [...secrets.map((place) => `Ab1-in-${place}`), 'Ab1-ordinary', 'Ab1-version'];
  const kept = values.filter((value) => redactorFor(config).text(`saw ${value}`).includes(value));
  expect(kept).toEqual(['Ab1-ordinary', 'Ab1-version']);
});
