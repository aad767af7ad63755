#include "parquet/column_reader.hpp"
#include "parquet/offers.hpp"
#include "parquet/statistics.hpp"

#include <assay/typed_source.hpp>

namespace assay::parquet {
namespace {

constexpr uint64_t most_batch_rows = 8192;
constexpr uint64_t batch_bytes = uint64_t{8} << 20U;
constexpr uint64_t least_part_rows = uint64_t{1} << 17U;

// Rows [begin, end) of a row group.
struct Part {
  size_t group;
  uint64_t rows_before_group;
  uint64_t begin;
  uint64_t end;
};

// Whether a row group's statistics show that none of its rows meets the hint.
bool rules_out(const File& file, size_t group, const assay_hint& hint) {
  const Node& column = file.schema().columns.at(hint.column);
  const std::optional<Statistics>& statistics = file.chunk(group, column.first_leaf).statistics;
  if (column.kind != Node::Kind::leaf || !statistics || hint.comparison > ASSAY_HINT_NOT_NULL) {
    return false;
  }
  const sdk::DataType type = file.schema().type_of(column);
  const Bounds bounds = stated_bounds(file, column.first_leaf, *statistics);
  const std::string_view value = sdk::view(hint.value);
  const auto all_above = [&] { return bounds.min && is_less(type, value, *bounds.min); };
  const auto all_below = [&] { return bounds.max && is_less(type, *bounds.max, value); };
  const bool all_null = statistics->null_count == static_cast<int64_t>(file.rows_in(group));
  switch (hint.comparison) {
  case ASSAY_HINT_EQUAL:
    return all_null || all_above() || all_below();
  case ASSAY_HINT_AT_MOST:
    return all_null || all_above();
  case ASSAY_HINT_AT_LEAST: // NaN is above every number, and bounds leave it out
    return all_null ||
           (all_below() && (type.kind != sdk::DataType::Kind::real || statistics->nan_count == 0));
  case ASSAY_HINT_IS_NULL:
    return statistics->null_count == 0;
  default:
    return hint.comparison == ASSAY_HINT_NOT_NULL && all_null;
  }
}

class Scan {
public:
  Scan(const File& file, const assay_scan& asked, const assay_typed_batch_sink& sink)
      : file_(file), asked_(asked), sink_(sink) {
    for (const uint32_t index : std::span(asked.columns, asked.column_count)) {
      columns_.push_back(&file.schema().columns.at(index));
    }
  }

  void run() {
    file_.start_pass();
    const std::vector<Part> parts = plan();
    const auto task = [&](uint64_t index, uint32_t /*lane*/) {
      try {
        read(parts[index], index);
      } catch (const Corruption& fault) {
        if (!has_failed_.exchange(true)) {
          fault.report(file_.call());
        }
      }
    };
    if (sink_.in_order == 0) {
      file_.call().parallel(parts.size(), task);
    }
    for (uint64_t index = 0; sink_.in_order != 0 && index < parts.size(); ++index) {
      task(index, 0);
    }
    if (has_rounded_) {
      file_.call().warning(
          {.code = "parquet.rounded",
           .message =
               "INT96 timestamps were cut to microseconds, or intervals' months taken as 30 days",
           .help = "treat those values as approximate"});
    }
  }

private:
  // Row groups that are too few to keep the cores busy are split.
  std::vector<Part> plan() const {
    std::vector<Part> groups;
    uint64_t before = 0;
    for (size_t group = 0; group < file_.footer().row_groups.size() && before < asked_.row_limit;
         before += file_.rows_in(group++)) {
      if (std::none_of(asked_.hints, asked_.hints + asked_.hint_count,
                       [&](const assay_hint& hint) { return rules_out(file_, group, hint); })) {
        groups.push_back(
            {group, before, 0, std::min(file_.rows_in(group), asked_.row_limit - before)});
      }
    }
    const uint64_t lanes = file_.call().lanes();
    if (sink_.in_order != 0 || groups.size() >= 2 * lanes ||
        std::ranges::any_of(columns_, [](const Node* node) { return !node->children.empty(); })) {
      return groups;
    }
    std::vector<Part> parts;
    for (const Part& whole : groups) {
      const uint64_t count = std::clamp<uint64_t>(whole.end / least_part_rows, 1, lanes);
      for (uint64_t index = 0; index < count; ++index) {
        parts.push_back({whole.group, whole.rows_before_group, whole.end * index / count,
                         whole.end * (index + 1) / count});
      }
    }
    return parts;
  }

  uint64_t batch_rows(size_t group) const {
    uint64_t row_bytes = 1;
    for (const Node* column : columns_) {
      for (uint32_t leaf = column->first_leaf; leaf < column->end_leaf; ++leaf) {
        const uint64_t bytes = file_.chunk(group, leaf).unpacked_size;
        row_bytes += 8 + std::min(bytes / std::max<uint64_t>(file_.rows_in(group), 1), batch_bytes);
      }
    }
    return std::clamp<uint64_t>(batch_bytes / row_bytes, 1, most_batch_rows);
  }

  void read(const Part& part, uint64_t number) {
    std::deque<ColumnReader> readers;
    for (const Node* column : columns_) {
      readers.emplace_back(file_, part.group, *column).skip(part.begin);
    }
    std::vector<sdk::ColumnData> batch(readers.size());
    const uint64_t step = batch_rows(part.group);
    for (uint64_t row = part.begin; row < part.end; row += step) {
      if (has_failed_) {
        return;
      }
      const uint64_t rows = std::min(step, part.end - row);
      for (size_t slot = 0; slot < readers.size(); ++slot) {
        readers[slot].read(rows, batch[slot]);
      }
      sdk::deliver(sink_, number, part.rows_before_group + row, batch, rows);
      file_.call().heartbeat();
    }
    for (ColumnReader& reader : readers) {
      if (part.end == file_.rows_in(part.group)) {
        reader.finish();
      }
      if (reader.has_rounded()) {
        has_rounded_ = true;
      }
    }
  }

  const File& file_;
  const assay_scan& asked_;
  const assay_typed_batch_sink& sink_;
  std::vector<const Node*> columns_;
  std::atomic<bool> has_failed_ = false;
  std::atomic<bool> has_rounded_ = false;
};

class Source {
public:
  explicit Source(const sdk::Call& call) {
    try {
      file_ = std::make_unique<File>(call);
    } catch (const Corruption& fault) {
      fault.report(call);
    }
  }

  std::vector<std::string> tables() const { return std::vector<std::string>(file_ ? 1 : 0); }

  sdk::TableSchema describe(uint32_t /*table*/) const {
    sdk::TableSchema described{{}, file_->rows()};
    for (const Node& column : file_->schema().columns) {
      described.fields.push_back({column.name, file_->schema().type_of(column)});
    }
    return described;
  }

  void scan(const assay_scan& asked, const assay_typed_batch_sink& sink) const {
    Scan(*file_, asked, sink).run();
  }

private:
  std::unique_ptr<File> file_; // null if its footer is damaged
};

} // namespace

sdk::Offer source_offer() { return sdk::typed_source<Source>("parquet"); }

} // namespace assay::parquet
