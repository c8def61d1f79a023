// Queries about what a database holds. An extension's own tables are not the app's.

const ownRelations = (kind: string): string => `
  pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind = '${kind}' AND c.relpersistence <> 't' AND c.oid >= 16384
    AND n.nspname <> 'information_schema'
    AND NOT EXISTS (
      SELECT FROM pg_depend d
      WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')`;

/** Each table's quoted name, the name that the app uses (a partition's is its root's), and columns. */
export const TABLES = `
  SELECT format('%I.%I', n.nspname, c.relname),
    CASE n.nspname WHEN 'public' THEN '' ELSE n.nspname || '.' END
      || (SELECT relname FROM pg_class WHERE oid = coalesce(pg_partition_root(c.oid), c.oid)),
    (SELECT coalesce(json_agg(json_build_object(
        'name', a.attname,
        'type', (SELECT format_type(coalesce(nullif(typbasetype, 0), oid), NULL)
                 FROM pg_type WHERE oid = a.atttypid),
        'isKey', EXISTS (SELECT FROM pg_constraint k
                         WHERE k.conrelid = c.oid AND k.contype = 'p' AND a.attnum = ANY (k.conkey)),
        'isGenerated', a.attgenerated <> '') ORDER BY a.attnum), '[]')
     FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped)::text
  FROM ${ownRelations('r')}`;

/**
 * Changes with any table's name or columns, and is far cheaper to ask than `TABLES`. It leaves out
 * sequences, whose entries every restore rewrites.
 */
export const CATALOG_VERSION = `
  SELECT concat_ws(' ',
    (SELECT count(*) || ' ' || sum(xmin::text::bigint) FROM pg_class
     WHERE oid >= 16384 AND relkind <> 'S'),
    (SELECT sum(xmin::text::bigint) FROM pg_attribute WHERE attrelid >= 16384))`;

export const BYTES = `SELECT coalesce(sum(pg_table_size(c.oid)), 0)::text FROM ${ownRelations('r')}`;

export const SEQUENCES = `
  SELECT format('%I.%I', n.nspname, c.relname),
    (SELECT seqincrement FROM pg_sequence WHERE seqrelid = c.oid)::text
  FROM ${ownRelations('S')}`;
