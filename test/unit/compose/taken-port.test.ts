import { takenPortIn } from '../../../compose/stack/failures';

test.each([
  'Bind for 0.0.0.0:8080 failed: port is already allocated',
  'Error starting userland proxy: listen tcp4 0.0.0.0:8080: bind: address already in use',
  'failed to bind host port for 0.0.0.0:8080:172.18.0.2:80/tcp: address already in use',
  'failed to bind host port for [::]:8080:172.18.0.2:80/tcp: address already in use',
  'failed to bind host port 127.0.0.1:8080/tcp: address already in use',
  'rootlessport listen tcp 0.0.0.0:8080: bind: address already in use',
])("the host's port is read from: %s", (stderr) => {
  expect(takenPortIn(`Error response from daemon: ${stderr}`)).toBe('8080');
});

test('no port is read from another failure', () => {
  expect(takenPortIn('dial tcp 127.0.0.1:2375: connection refused')).toBeUndefined();
});
