// The functions that a read may call.
import { SHARED_WORDS, wordsOf } from '../sql/read-words';

/** What drivers ask a new connection about its server. */
export const SESSION_FUNCTIONS = new Set(
  wordsOf(`
  version database schema user current_user connection_id convert_tz timediff utc_timestamp now cast
  convert char concat as`),
);

const BUILT_IN = wordsOf(`
  match against index key partition binary datetime of regexp rlike xor
  if ifnull isnull last_insert_id found_rows row_count group_concat std bit_count
  rand truncate log2 conv crc32 uuid uuid_to_bin bin_to_uuid inet_aton inet_ntoa inet6_aton inet6_ntoa
  elt field find_in_set instr locate mid strcmp substring_index lcase ucase soundex quote
  hex unhex to_base64 from_base64 sha1 sha2 aes_decrypt
  year quarter month monthname week weekday weekofyear yearweek day dayname dayofmonth dayofweek
  dayofyear hour minute second microsecond curdate curtime sysdate utc_date utc_time last_day
  adddate addtime subdate subtime date_add date_sub datediff timestampadd timestampdiff makedate maketime
  date_format time_format str_to_date unix_timestamp from_unixtime to_days from_days sec_to_time
  time_to_sec
  json_array_append json_compact json_contains json_contains_path json_extract json_insert json_keys
  json_length json_merge_patch json_merge_preserve json_overlaps json_query json_quote json_remove
  json_replace json_search json_set json_type json_unquote json_valid
  st_distance_sphere st_latitude st_longitude st_srid`);

export const READ_WORDS = new Set([...SHARED_WORDS, ...SESSION_FUNCTIONS, ...BUILT_IN]);
