// Queries about what a database holds. An extension's own tables are not the app's.
import type { SqlColumn } from '../sql-table';

const ofExtension = (catalog: string, oid: string): string => `EXISTS (
  SELECT FROM pg_depend d
  WHERE d.classid = '${catalog}'::regclass AND d.objid = ${oid} AND d.deptype = 'e')`;

const ownRelations = (kinds: string): string => `
  pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN (${kinds}) AND c.relpersistence <> 't' AND c.oid >= 16384
    AND n.nspname <> 'information_schema' AND NOT ${ofExtension('pg_class', 'c.oid')}`;

/**
 * The name that the app uses for `c`. A child with no column of its own is only a part of its
 * parent, as a partition and a hypertable's chunk are.
 */
const NAME_IN_APP = `(
  WITH RECURSIVE line (oid, depth) AS (
    SELECT c.oid, 0
    UNION ALL
    SELECT inhparent, depth + 1 FROM line JOIN pg_inherits ON inhrelid = line.oid AND inhseqno = 1
    WHERE NOT EXISTS (
      SELECT FROM pg_attribute
      WHERE attrelid = line.oid AND attnum > 0 AND attinhcount = 0 AND NOT attisdropped))
  SELECT concat(nullif(nspname, 'public') || '.', relname)
  FROM line JOIN pg_class root USING (oid) JOIN pg_namespace s ON s.oid = root.relnamespace
  ORDER BY depth DESC LIMIT 1)`;

export interface CatalogTable {
  oid: string;
  /** Its qualified and quoted name. */
  sql: string;
  name: string;
  part: string;
  isByExtension: boolean;
  /** Set for a materialised view, which cannot be read before it is first filled. */
  view: 'filled' | 'unfilled' | null;
  columns: SqlColumn[];
}

export const TABLES = `
  SELECT json_build_object(
    'oid', c.oid::text, 'sql', format('%I.%I', n.nspname, c.relname), 'name', ${NAME_IN_APP},
    'part', c.relname, 'isByExtension', ${ofExtension('pg_namespace', 'n.oid')},
    'view', CASE WHEN c.relkind <> 'm' THEN NULL WHEN c.relispopulated THEN 'filled' ELSE 'unfilled' END,
    'columns', (SELECT coalesce(json_agg(json_build_object(
        'name', a.attname,
        'type', (SELECT format_type(coalesce(nullif(typbasetype, 0), oid), NULL)
                 FROM pg_type WHERE oid = a.atttypid),
        'isKey', EXISTS (SELECT FROM pg_constraint k
                         WHERE k.conrelid = c.oid AND k.contype = 'p' AND a.attnum = ANY (k.conkey)),
        'refersTo', (SELECT min(target.relname::text)
                     FROM pg_constraint k JOIN pg_class target ON target.oid = k.confrelid
                     WHERE k.conrelid = c.oid AND k.conkey = ARRAY[a.attnum] AND NOT target.relispartition),
        'isGenerated', a.attgenerated <> '') ORDER BY a.attnum), '[]')
     FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped))::text
  FROM ${ownRelations("'r', 'm'")} ORDER BY c.oid`;

/**
 * Each object that the app made and can drop by itself: its type, its quoted name, its schema, and
 * its name for people. What an extension keeps in its own schemas is the extension's to drop.
 */
export const OBJECTS = `
  SELECT type, identity, schema, CASE WHEN is_shown THEN concat(nullif(schema, 'public') || '.', name) END
  FROM (
    SELECT tableoid, oid, oid AS namespace, true AS is_shown FROM pg_namespace WHERE nspname !~ '^pg_'
    UNION ALL
    SELECT tableoid, oid, relnamespace, relkind IN ('r', 'p', 'v', 'm') AND NOT relispartition
    FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'S', 'i', 'c') AND relpersistence <> 't'
    UNION ALL SELECT tableoid, oid, typnamespace, false FROM pg_type
    UNION ALL SELECT tableoid, oid, pronamespace, false FROM pg_proc
  ) AS own (catalog, id, namespace, is_shown), pg_identify_object(catalog, id, 0)
  WHERE id >= 16384 AND type <> 'composite type' AND coalesce(schema, '') !~ '^pg_'
    AND NOT ${ofExtension('pg_namespace', 'namespace')}
    AND NOT EXISTS (
      SELECT FROM pg_depend d
      WHERE d.classid = catalog AND d.objid = id AND d.objsubid = 0 AND d.deptype IN ('e', 'i', 'P'))`;

const versionOf = (catalog: string, where: string): string =>
  `(SELECT count(*) || ' ' || sum(xmin::text::bigint) FROM ${catalog} WHERE ${where})`;

/** Changes with any object's name or columns, and is far cheaper to ask than `TABLES`. */
export const CATALOG_VERSION = `
  SELECT concat_ws(' ',
    ${versionOf('pg_class', "oid >= 16384 AND relkind <> 'S'")},
    ${versionOf('pg_attribute', 'attrelid >= 16384')},
    ${['pg_namespace', 'pg_type', 'pg_proc'].map((it) => versionOf(it, 'oid >= 16384')).join()},
    (SELECT sum(seqrelid::bigint * seqincrement) FROM pg_sequence))`;

export const BYTES = `
  SELECT coalesce(sum(pg_table_size(c.oid)), 0)::text FROM ${ownRelations("'r', 'm'")}`;

/**
 * A larger step hands out a block of ids, which the app keeps in memory, as Hibernate does. Such a
 * sequence must never give the same number again, so it is not set back.
 */
export const SEQUENCES = `
  SELECT format('%I.%I', n.nspname, c.relname), seqincrement::text
  FROM pg_sequence, ${ownRelations("'S'")} AND seqrelid = c.oid AND abs(seqincrement) = 1`;

/**
 * Of the whole server. A transaction has an id only once it has written or locked a row. One that has
 * failed has none, but refuses whatever its connection is used for next.
 */
export const HOLDS = `
  SELECT concat_ws(' ', 'transaction', pid, state_change), datname, pid::text FROM pg_stat_activity
  WHERE state = 'idle in transaction' AND backend_xid IS NOT NULL
    OR state = 'idle in transaction (aborted)'
  UNION ALL
  SELECT concat_ws(' ', 'lock', pid, classid, objid), NULL, CASE objsubid
    WHEN 1 THEN ((classid::bigint << 32) | objid::bigint)::text ELSE classid || ', ' || objid END
  FROM pg_locks WHERE locktype = 'advisory' AND granted`;

export const tablesLockedBy = (pid: number): string => `
  SELECT DISTINCT ${NAME_IN_APP} FROM pg_locks l, ${ownRelations("'r', 'p'")}
    AND l.relation = c.oid AND l.pid = ${pid} AND l.mode <> 'AccessShareLock' ORDER BY 1`;
