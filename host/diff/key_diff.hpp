// The rows that two versions of a table add, remove and change, paired by a key. Columns go by
// name. Masked ones are not compared, but one that has tokens can be part of the key.
#pragma once

#include "tables/outline.hpp"

#include <functional>

namespace assay {

class Control;
class Host;

struct RowChange {
  enum class Kind : uint8_t { added, removed, changed };
  struct Cell {
    uint32_t column = 0; // among KeyDiff::columns
    Json before;
    Json after;
  };

  Kind kind = Kind::changed;
  Json::Array key{};
  std::vector<Cell> cells{}; // those that differ; of an added or removed row, all that are filled
};
constexpr RowChange::Kind last_of(RowChange::Kind) { return RowChange::Kind::changed; }
std::string_view name_of(RowChange::Kind kind);

struct KeyDiff {
  bool has_changes() const;
  // {key added removed changed unchanged columns_added columns_lost masked_columns reading}
  Json to_json() const;
  // {change key{} values{}}, or for a changed row {change key{} cells[{column old new}]}
  Json to_json(const RowChange& change) const;

  std::vector<std::string> key{};
  std::vector<std::string> columns{}; // those compared
  std::vector<std::string> columns_added{};
  std::vector<std::string> columns_lost{};
  std::vector<std::string> masked_columns{};
  Json reading = Json::array();
  uint64_t added = 0;
  uint64_t removed = 0;
  uint64_t changed = 0;
  uint64_t unchanged = 0;
};

struct KeyDiffRequest {
  // If one `is_server`, its `path` is a connection as the caller names it.
  tables::TableFile before;
  tables::TableFile after;
  std::string key;                    // column names, parted by commas
  std::string table{};                // of each file that has several
  uint64_t most_changes = UINT64_MAX; // later ones are only counted
};

// `on_change` gets the result with no counts yet, and the changes in the order of the new rows and
// then of the removed ones. Throws Error if the key is missing or not unique.
KeyDiff diff_by_key(Host& host, Control& control, const KeyDiffRequest& request,
                    const std::function<void(const KeyDiff&, RowChange)>& on_change);

} // namespace assay
