#include "functions.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace assay::trino {

bool is_known_function(std::string_view name) {
  // A name that starts with $ stands for syntax, as $json_value does.
  static constexpr std::array families{"$",    "array_",  "bitwise_", "hmac_", "json_",
                                       "map_", "regexp_", "st_",      "url_"};
  // clang-format off
  static const std::set<std::string_view> names{
      "abs", "acos", "all_match", "any_match", "any_value", "approx_distinct",
      "approx_most_frequent", "approx_percentile", "approx_set", "arbitrary", "arrays_overlap",
      "asin", "at_timezone", "atan", "atan2", "avg", "bar", "beta_cdf", "bit_count", "bool_and",
      "bool_or", "cardinality", "cbrt", "ceil", "ceiling", "checksum", "chr", "codepoint", "color",
      "combinations", "concat", "concat_ws", "contains", "contains_sequence", "corr", "cos", "cosh",
      "cosine_distance", "cosine_similarity", "count", "count_if", "covar_pop", "covar_samp",
      "crc32", "cume_dist", "current_date", "current_timezone", "date", "date_add", "date_diff",
      "date_format", "date_parse", "date_trunc", "day", "day_of_month", "day_of_week",
      "day_of_year", "degrees", "dense_rank", "dot_product", "dow", "doy", "e", "element_at",
      "empty_approx_set", "euclidean_distance", "every", "exp", "fail", "filter", "first_value",
      "flatten", "floor", "format", "format_datetime", "format_number", "from_base", "from_base32",
      "from_base64", "from_base64url", "from_big_endian_32", "from_big_endian_64", "from_hex",
      "from_ieee754_32", "from_ieee754_64", "from_iso8601_date", "from_iso8601_timestamp",
      "from_iso8601_timestamp_nanos", "from_unixtime", "from_unixtime_nanos", "from_utf8",
      "geometric_mean", "greatest", "hamming_distance", "hash_counts", "histogram", "hour",
      "human_readable_seconds", "infinity", "intersection_cardinality", "inverse_beta_cdf",
      "inverse_normal_cdf", "is_finite", "is_infinite", "is_json_scalar", "is_nan", "jaccard_index",
      "kurtosis", "lag", "last_day_of_month", "last_value", "lead", "least", "length",
      "levenshtein_distance", "listagg", "ln", "log", "log10", "log2", "lower", "lpad", "ltrim",
      "luhn_check", "make_set_digest", "map", "max", "max_by", "md5", "merge", "merge_set_digest",
      "millisecond", "min", "min_by", "minute", "mod", "month", "multimap_agg",
      "multimap_from_entries", "murmur3", "nan", "ngrams", "none_match", "normal_cdf", "normalize",
      "now", "nth_value", "ntile", "numeric_histogram", "parse_data_size", "parse_datetime",
      "parse_duration", "parse_presto_data_size", "percent_rank", "pi", "pow", "power",
      "qdigest_agg", "quantile_at_value", "quarter", "radians", "rand", "random", "rank", "reduce",
      "reduce_agg", "regr_intercept", "regr_slope", "render", "repeat", "replace", "reverse", "rgb",
      "round", "row_number", "rpad", "rtrim", "second", "sequence", "sha1", "sha256", "sha512",
      "shuffle", "sign", "sin", "sinh", "skewness", "slice", "soundex", "split", "split_part",
      "split_to_map", "split_to_multimap", "spooky_hash_v2_32", "spooky_hash_v2_64", "sqrt",
      "starts_with", "stddev", "stddev_pop", "stddev_samp", "strpos", "substr", "substring", "sum",
      "tan", "tanh", "tdigest_agg", "timezone", "timezone_hour", "timezone_minute", "to_base",
      "to_base32", "to_base64", "to_base64url", "to_big_endian_32", "to_big_endian_64", "to_hex",
      "to_ieee754_32", "to_ieee754_64", "to_iso8601", "to_milliseconds", "to_unixtime", "to_utf8",
      "transform", "transform_keys", "transform_values", "translate", "trim", "trim_array",
      "truncate", "try", "typeof", "upper", "uuid", "value_at_quantile", "values_at_quantiles",
      "var_pop", "var_samp", "variance", "week", "week_of_year", "width_bucket",
      "wilson_interval_lower", "wilson_interval_upper", "with_timezone", "word_stem", "xxhash64",
      "year", "year_of_week", "yow", "zip", "zip_with"};
  // clang-format on
  return names.contains(name) || std::ranges::any_of(families, [&](const char* family) {
           return name.starts_with(family);
         });
}

} // namespace assay::trino
