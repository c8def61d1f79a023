// The functions that a read may call. Each is named in full, since an app's own function, which may
// write, can share a prefix with them.
import { SHARED_WORDS, wordsOf } from '../sql/read-words';

const COMMONEST = wordsOf(`
  date_trunc to_char unnest generate_series row_number rank array_agg string_agg bool_and bool_or
  json_agg jsonb_agg json_build_object jsonb_build_object row_to_json to_json to_jsonb`);

const BUILT_IN = wordsOf(`
  cube sets zone first overlaps varying timestamptz
  every mode percentile_cont percentile_disc corr covar_pop covar_samp range_agg
  trunc cbrt gcd lcm scale trim_scale width_bucket random gen_random_uuid num_nulls num_nonnulls
  btrim chr initcap overlay split_part starts_with strpos translate normalize quote_ident quote_literal
  encode decode convert_from convert_to to_hex sha256 sha512 hashtext hashtextextended
  regexp_count regexp_match regexp_matches regexp_split_to_array regexp_split_to_table
  age date_bin date_part timezone isfinite justify_days justify_hours justify_interval make_date
  make_interval make_time make_timestamp make_timestamptz to_date to_number to_timestamp
  clock_timestamp statement_timestamp transaction_timestamp
  int4range int8range numrange daterange tsrange tstzrange isempty lower_inf upper_inf
  array_append array_cat array_length array_lower array_upper array_position array_positions
  array_prepend array_remove array_replace array_to_json array_to_string string_to_array cardinality
  generate_subscripts
  json_array_elements json_array_elements_text json_array_length json_build_array json_each
  json_each_text json_exists json_extract_path json_extract_path_text json_object_agg json_object_keys
  json_populate_record json_populate_recordset json_query json_strip_nulls json_to_record
  json_to_recordset json_typeof
  jsonb_array_elements jsonb_array_elements_text jsonb_array_length jsonb_build_array jsonb_each
  jsonb_each_text jsonb_exists jsonb_extract_path jsonb_extract_path_text jsonb_insert jsonb_object
  jsonb_object_agg jsonb_object_keys jsonb_path_exists jsonb_path_match jsonb_path_query
  jsonb_path_query_array jsonb_path_query_first jsonb_populate_record jsonb_populate_recordset
  jsonb_pretty jsonb_set jsonb_strip_nulls jsonb_to_record jsonb_to_recordset jsonb_typeof
  to_tsvector to_tsquery plainto_tsquery phraseto_tsquery websearch_to_tsquery setweight ts_headline
  ts_rank ts_rank_cd
  pg_typeof to_regclass current_setting pg_is_in_recovery`);

/** From pg_trgm, unaccent, fuzzystrmatch, pgcrypto, pgvector and PostGIS. */
const OF_EXTENSIONS = wordsOf(`
  similarity word_similarity unaccent levenshtein crypt digest hmac pgp_sym_decrypt
  vector cosine_distance l2_distance inner_product
  geography geometry st_distancesphere st_dwithin st_makeenvelope st_makepoint st_point st_setsrid`);

export const READ_WORDS = new Set([...SHARED_WORDS, ...COMMONEST, ...BUILT_IN, ...OF_EXTENSIONS]);
