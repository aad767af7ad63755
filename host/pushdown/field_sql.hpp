// What SQL can tell of how a column's values stand to a field. Worker side.
//
// It never says that a value fails. It sets aside those that surely pass, and sorts the others into
// classes whose members all get the same verdict, so that the judge of files need see one of each.
#pragma once

#include "contracts/schema_field.hpp"
#include "pushdown/column.hpp"

namespace assay::pushdown {

// Equal for the values that the field takes for the same key, and NULL for the others.
struct KeySql {
  std::string value{}; // empty if there is none
  std::string form{};  // only keys of the same form compare
  // Where `value` is NULL, and yet the cell may have a key.
  std::string is_doubtful = never;
  // If there is one, it can stand for `value` where all doubtful cells have a key.
  std::string value_if_all_fit{};
};

struct FieldSql {
  FieldSql(const ServerColumn& its_column, const contracts::SchemaField& its_field);

  // Whether `class_id` is always 0.
  bool is_trivial() const { return class_id == "0"; }

  const ServerColumn* column;
  const contracts::SchemaField* field;
  // An integer. 0 if the value surely passes; above 0 for a class; below 0 if the judge must see
  // the value itself.
  std::string class_id;
  // The quickest first.
  std::vector<KeySql> keys;
};

// Values that the judge takes alike, and the rows that have them.
struct Suspects {
  assay_cell cell; // one of the values
  uint64_t rows;
  Datum row_key; // of a row that has that very value, if known
};

// The rows of a table, and for each field how many of them do not surely pass. One scan.
struct SuspectCounts {
  uint64_t rows = 0;
  std::vector<uint64_t> by_field{};
};
SuspectCounts count_suspects(const Link& link, const ServerTable& table,
                             const std::vector<FieldSql>& fields);

// Visits all those of one field, of which there are about `count`. `row_key` may be null.
void for_each_suspect(const Link& link, const ServerTable& table, const FieldSql& field,
                      uint64_t count, const ServerColumn* row_key,
                      const std::function<void(const Suspects&)>& visit);

// For texts that are a number with at most 18 digits on either side of the mark.
std::string plain_number_pattern(bool has_fraction, std::string_view decimal_mark = ".");
std::string as_decimal(const std::string& text);

} // namespace assay::pushdown
