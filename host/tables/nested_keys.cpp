#include "tables/nested_keys.hpp"

#include "masks/pseudonymizer.hpp"
#include "tables/encoder.hpp"
#include "workers/job.hpp"

#include <assay/text_store.hpp>

#include <map>
#include <numeric>

namespace assay::tables {
namespace {

constexpr uint64_t most_rows = 50'000;
constexpr uint64_t most_bytes = uint64_t{32} << 20U;
constexpr size_t most_keys = 100;
constexpr size_t most_levels = 8;

// The cells under each path, for the first rows.
struct KeyCells {
  struct Key {
    std::string path;
    std::vector<assay_cell> cells{};
    bool is_masked = false;
  };

  void add(const std::string& path, const Json& value, size_t level) {
    if (value.is_object() && level < most_levels) {
      for (const Json::Member& member : value.members()) {
        add(path + '.' + member.key, member.value, level + 1);
      }
    } else if (level > 0 && !value.is_null()) {
      add_leaf(path, value);
    }
  }

  void add_leaf(const std::string& path, const Json& value) {
    if (keys.size() == most_keys && !indexes.contains(path)) {
      has_more = true;
      return;
    }
    const auto [known, is_new] = indexes.try_emplace(path, keys.size());
    Key& key = is_new ? keys.emplace_back(Key{path}) : keys[known->second];
    const std::string_view text = texts.keep(value.is_string() ? value.text() : value.dump());
    key.is_masked = key.is_masked ||
                    (has_masked_keys &&
                     (text == Mask::placeholder || text.starts_with(Pseudonymizer::token_prefix)));
    const uint32_t kind = value.is_string()   ? ASSAY_CELL_TEXT
                          : value.is_number() ? ASSAY_CELL_NUMBER
                          : value.is_bool()   ? ASSAY_CELL_BOOLEAN
                                              : ASSAY_CELL_JSON;
    key.cells.resize(rows + 1);
    key.cells[rows] = {text.data(), static_cast<uint32_t>(text.size()), kind};
  }

  bool has_masked_keys;
  std::vector<Key> keys{};
  std::map<std::string, size_t> indexes{};
  sdk::TextStore texts{};
  uint64_t rows = 0;
  bool has_more = false;
};

KeyCells read_keys(const Column& column, const StatisticsOptions& options) {
  KeyCells found{column.info().has_masked_keys};
  for (uint64_t bytes = 0; found.rows < std::min(column.rows(), most_rows) && bytes < most_bytes;
       ++found.rows) {
    const std::string_view text = column.at(found.rows).text;
    if (!text.starts_with('{')) {
      continue;
    }
    bytes += text.size();
    options.show_life();
    try {
      found.add(column.name(), Json::parse(text), 0);
    } catch (const Error&) {
      found.has_more = true; // it is text among the JSON, or nests too deeply
    }
  }
  return found;
}

LoadedTable typed(const JobContext& context, Workspace& workspace, KeyCells& found) {
  std::vector<const assay_cell*> columns;
  std::vector<ColumnPlan> plans;
  for (KeyCells::Key& key : found.keys) {
    key.cells.resize(found.rows);
    columns.push_back(key.cells.data());
    plans.push_back({static_cast<uint32_t>(plans.size()), {key.path}});
  }
  Gatherer gathered(workspace, plans.size());
  std::vector<uint64_t> places(found.rows);
  std::iota(places.begin(), places.end(), 1);
  gathered.add(
      {sizeof(assay_batch), ASSAY_PLACES_ARE_ROWS, 0, found.rows, columns.data(), places.data()});
  gathered.finish(UINT64_MAX);
  BlockWriter block(context.policy(), 0, nullptr);
  LoadedTable table{.name = "", .rows = found.rows};
  table.columns = encode_columns(context, workspace, gathered, plans, {}, block);
  table.blocks.push_back(block.finish());
  for (ColumnInfo& info : table.columns) {
    info.masked = found.keys[info.index].is_masked;
  }
  return table;
}

} // namespace

void add_nested_keys(const JobContext& context, const Column& column, Workspace& workspace,
                     const StatisticsOptions& options, Json& statistics) {
  KeyCells found = read_keys(column, options);
  if (found.keys.empty()) {
    return;
  }
  const Table table(typed(context, workspace, found));
  Json keys = Json::array();
  for (const Column& key : table.columns()) {
    Json& added = keys.push(column_statistics(key, workspace, options));
    if (key.is_masked() && key.entry(1).text == Mask::placeholder) {
      added.set("distinct", {});
    }
  }
  statistics.set("keys", std::move(keys));
  if (found.rows < column.rows()) {
    statistics.set("keys_sampled_rows", found.rows);
  }
  if (found.has_more) {
    statistics.set("keys_left_out", true);
  }
}

} // namespace assay::tables
