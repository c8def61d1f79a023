import { vanishedCalls } from '../../../controller/analysis/late-work/vanished';

const calls = (protocol, operations) =>
  operations.map((operation) => ({ from: 'shop', to: 'other', protocol, operation }));

test.each([
  ['a look-up that is kept', 'http', ['GET /rate', 'GET /stock'], ['GET /stock'], ['GET /rate']],
  ['a name that varies', 'http', ['GET /users/ann'], ['GET /users/bob'], []],
  ['a read beside a new write', 'http', ['GET /rate'], ['POST /bills'], ['GET /rate']],
  ['a script sent whole', 'redis', ['EVAL lock', 'EVALSHA lock'], ['EVALSHA lock'], []],
  ['a sign-up that is kept', 'http', ['POST /users'], ['POST /users/ann'], ['POST /users']],
])('what has vanished, given %s', (_, protocol, first, final, gone) => {
  expect(vanishedCalls(calls(protocol, first), calls(protocol, final))).toEqual(
    calls(protocol, gone),
  );
});
