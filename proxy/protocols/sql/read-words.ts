// What can stand before a parenthesis in a statement that changes nothing.

export const wordsOf = (text: string): string[] => text.trim().split(/\s+/);

/** Keywords, types and the commonest functions. */
const BASIC_WORDS = wordsOf(`
  select from where join on using and or not in exists any all some as by over filter group values
  lateral union intersect except case when then else between like ilike having distinct limit offset
  materialized explain copy cast row array numeric decimal varchar char timestamp count sum min max
  avg coalesce nullif greatest least lower upper length trim substring concat round abs now extract`);

/** Those, and more that PostgreSQL and MySQL share. An app's own `log` is likelier than theirs. */
export const SHARED_WORDS = [
  ...BASIC_WORDS,
  ...wordsOf(`
  is escape rollup grouping interval date time current_date current_time current_timestamp localtime
  localtimestamp
  row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value
  any_value bit_and bit_or bit_xor stddev stddev_pop stddev_samp variance var_pop var_samp
  sign ceil ceiling floor mod div pow power sqrt exp ln log10 pi degrees radians sin cos tan cot
  asin acos atan atan2
  ascii bit_length char_length character_length octet_length concat_ws convert format left right lpad
  rpad ltrim rtrim md5 position repeat replace reverse substr
  regexp_instr regexp_like regexp_replace regexp_substr
  json_array json_arrayagg json_object json_objectagg json_table json_value columns
  point st_asgeojson st_astext st_buffer st_contains st_distance st_geomfromgeojson st_geomfromtext
  st_intersects st_transform st_within st_x st_y`),
];
