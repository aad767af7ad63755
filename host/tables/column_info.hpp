// What a load has learnt of a column.
#pragma once

#include "masks/column_mask.hpp"
#include "tables/receipt.hpp"
#include "tables/value.hpp"

namespace assay::tables {

// Where a column lies. Offsets are into its block.
struct ColumnLayout {
  uint32_t block = 0; // among its table's
  uint32_t entry_count = 0;
  uint32_t kinds_held = 0; // a bit for each Value::Kind
  uint64_t kinds_at = 0;
  uint64_t words_at = 0;
  uint64_t codes_at = 0;
  // See TableRequest::allows_plain. If `number_width` is not 0, numbers stand in the codes' place.
  bool is_plain = false;
  uint32_t number_width = 0;
};

// Of a masked column, nothing after `distinct_count` tells of its values.
struct ColumnInfo {
  uint32_t index = 0; // in the outline
  std::string name;
  ColumnType type = ColumnType::text;
  bool masked = false;
  uint64_t null_count = 0;
  uint64_t distinct_count = 0; // without NULL; unknown if the layout is plain

  // Of numbers: each has at most `precision` digits, `scale` of them after the point. A precision
  // of 0 means floating point.
  uint32_t precision = 0;
  uint32_t scale = 0;
  bool has_zone = false; // of datetimes, which are then instants
  // The cells that are not of the column's type or, if they made it text, of `odd_among`.
  uint64_t odd_count = 0;
  uint64_t first_odd_line = 0;
  ColumnType odd_among = ColumnType::text;
  bool has_masked_keys = false; // in JSON, whose values are hidden
  std::vector<std::string> masked_keys{};
  uint64_t span_count = 0; // how many parts of its texts are replaced
  ColumnMask mask{};

  std::optional<std::string> declared_type{};
  std::string unit{};                       // that its numbers were written with
  std::string time_form{};                  // as TimeForm::pattern gives it
  std::string read_as{};                    // such as "decimal comma"
  std::vector<std::string> rounded_range{}; // the least and greatest figure that a real rounds
  std::vector<Warning> warnings{};
  bool depends_on_strictness = false; // see TableRequest::strict
  ColumnLayout layout{};

  // Whether some entry is of this kind.
  bool holds(Value::Kind kind) const {
    return (layout.kinds_held >> static_cast<uint32_t>(kind) & 1U) != 0;
  }
};

} // namespace assay::tables
