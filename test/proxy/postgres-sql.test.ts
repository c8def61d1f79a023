import fc from 'fast-check';
import { Query } from '../../proxy/protocols/postgres/query';

const meaning = (sql) => new Query(sql).meaning;

test.each([
  [
    'SELECT *\n  FROM t1 -- why\n WHERE a = $1 AND b = -2.5e-3;',
    'SELECT * FROM t1 WHERE a = ? AND b = ?',
  ],
  ["/* a /* nested */ note */ SELECT 'it''s', E'\\'', $x$ ' $x$ FROM t", 'SELECT ?, ?, ? FROM t'],
  ['DELETE FROM "a 1" WHERE id IN ( 1,2 , $3 )', 'DELETE FROM "a 1" WHERE id IN (?)'],
  [
    "INSERT INTO t VALUES (1, now(), true), ('b', now(), false)",
    'INSERT INTO t VALUES (?, now(), ?)',
  ],
  ['SELECT a FROM t WHERE b = ANY(ARRAY[1,2])', 'SELECT a FROM t WHERE b = ANY(ARRAY[?])'],
])('%j is named %s', (sql, operation) => {
  expect(meaning(sql).operation).toBe(operation);
});

test.each([
  ['', 'no call'],
  ['-- ping', 'no call'],
  ['select 1+1 AS result;', 'no call'],
  ["SET a TO 'b'; SHOW server_version", 'no call'],
  ['select pg_catalog.version()', 'no call'],
  ["SELECT t.oid, typarray FROM pg_type t WHERE typname = 'hstore'", 'no call'],
  ['SELECT 1 FROM orders', 'read'],
  ["SELECT count(*) FROM t WHERE a IN ('delete') FOR UPDATE", 'read'],
  ['SELECT coalesce(json_agg(json_build_array("o"."id")), \'[]\'::json) FROM orders o', 'read'],
  ['SELECT sign(a), dense_rank() OVER (ORDER BY ts_rank(b, to_tsquery($1))) FROM t', 'read'],
  ['SELECT a::bit(8), b::character varying(9) FROM unnest($1, $2) AS "pairs" (a, b)', 'read'],
  ['WITH RECURSIVE up(id) AS (SELECT 1), "n" (a, b) AS (VALUES (1, 2)) TABLE up', 'read'],
  ['SELECT pg_catalog.sign(t.a) FROM app.t WHERE t.b IN (1)', 'read'],
  ['COPY t TO STDOUT', 'read'],
  ['BEGIN', 'read'],
  ['commit', 'write'],
  ['SET a = 1; UPDATE t SET a = 1', 'write'],
  ['WITH gone AS (DELETE FROM t RETURNING *) TABLE gone', 'write'],
  ["SELECT nextval('ids')", 'write'],
  ['SELECT json_build_array(json_store(1))', 'write'],
  ['SELECT * FROM transfer($1, $2) AS (paid int)', 'write'],
  ['SELECT * FROM transfer($1) AS done(paid)', 'write'],
  ['WITH paid(id) AS (SELECT transfer($1)) TABLE paid', 'write'],
  ['SELECT "contracts"."sign"($1)', 'write'],
  ['SELECT log($1, $2)', 'write'],
  ['SELECT * FROM transfer($1) AS (values jsonb)', 'write'],
  ['SELECT a AS b, has_paid(1)', 'write'],
])('%j is %s', (sql, kind) => {
  const { isCall, write } = meaning(sql);
  expect(isCall ? (write ? 'write' : 'read') : 'no call').toBe(kind);
});

test.each([
  "INSERT INTO app.users (name, \"password\") VALUES ('ann', $2), (lower($1), 'hunter2')",
  "UPDATE users SET api_key = md5('hunter2' || $2), name = 'ann' WHERE name = $1",
  "SELECT * FROM users WHERE u.token IN ($2, 'hunter2') AND name IN ($1, 'ann')",
  "SELECT * FROM users WHERE hash = crypt($2, hash) AND name IN ($1, 'ann')",
  "ALTER ROLE ann PASSWORD $$hunter2$$; SELECT 'ann', $1, pgp_sym_encrypt(a, $2)",
])('only the secrets are redacted from %s', (sql) => {
  const { body } = new Query(sql).capture(['bob', 'hunter2'], 0);
  expect(body).not.toContain('hunter2');
  expect(JSON.parse(body)).toEqual({
    sql: expect.stringContaining("'ann'"),
    params: ['bob', '[redacted]'],
  });
});

test('no string literal changes an operation', () => {
  const property = fc.property(
    fc.string({ unit: fc.constantFrom(...`'"\\$-/*;( a\n`) }),
    (text) => {
      const sql = `UPDATE t SET a = '${text.replaceAll("'", "''")}' WHERE b = 1`;
      expect(meaning(sql).operation).toBe('UPDATE t SET a = ? WHERE b = ?');
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});
