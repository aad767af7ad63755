#include "parquet/chunk_check.hpp"

#include "parquet/chunk_reader.hpp"
#include "parquet/statistics.hpp"

#include <fmt/core.h>

namespace assay::parquet {
namespace {

constexpr size_t most_slots_at_once = 8192;

// What the slots of a page or a chunk turn out to be.
struct Found {
  Bounds bounds;
  int64_t values = 0;
  int64_t nulls = 0;
  int64_t rows = 0;
};

[[noreturn]] void fail_statistics(std::string_view whose, std::string_view what) {
  throw Corruption{
      "parquet.statistics", fmt::format("{} {}", whose, what),
      "programs that filter by statistics will give wrong answers; write the file again"};
}

class ChunkCheck {
public:
  ChunkCheck(const File& file, size_t group, size_t leaf)
      : file_(file), group_(group), leaf_index_(leaf), leaf_(file.schema().leaves[leaf]),
        reader_(file, group, leaf) {}

  PageCounts run() {
    const ColumnChunk& chunk = file_.footer().row_groups[group_].columns[leaf_index_];
    reader_.placed([&] {
      offsets_ = read_index<OffsetIndex>(chunk.offset_index_at, chunk.offset_index_size);
      bounds_ = read_index<ColumnIndex>(chunk.column_index_at, chunk.column_index_size);
      while (reader_.next_page()) {
        check_page(read_page());
        ++pages_;
      }
      check_totals();
    });
    return {pages_, reader_.checksums()};
  }

private:
  static void require_index(bool holds) {
    require(holds, "parquet.page-index", "the page index does not match the column's pages");
  }

  template <typename Index>
  std::optional<Index> read_index(std::optional<int64_t> at, std::optional<int32_t> size) const {
    if (!at || !size || *size == 0) {
      return std::nullopt;
    }
    require_index(*at >= 0 && *size > 0 && *at <= std::ssize(file_.body()) - *size);
    std::string_view bytes = file_.body().substr(*at, *size);
    std::optional<Index> index = decode<Index>(bytes);
    require_index(index.has_value());
    return index;
  }

  Found read_page() {
    Found found;
    const size_t step = std::clamp<size_t>((reader_.left_in_page() << 20U) /
                                               (reader_.page().unpacked_size + size_t{1}),
                                           1, most_slots_at_once);
    while (reader_.left_in_page() > 0) {
      slots_.clear();
      reader_.read(std::min(reader_.left_in_page(), step), slots_);
      const auto count = static_cast<int64_t>(slots_.count);
      const auto values = static_cast<int64_t>(slots_.column.values.size());
      found.values += values;
      found.nulls += count - values;
      found.rows += leaf_.max_repetition == 0 ? count : std::ranges::count(slots_.repetitions, 0);
      found.bounds.widen(leaf_.type, slots_.column.dictionary == nullptr ? slots_.column.values
                                                                         : entries_new_to_page());
      file_.call().heartbeat();
    }
    return found;
  }

  const sdk::ValueList& entries_new_to_page() {
    const sdk::ValueList& dictionary = *slots_.column.dictionary;
    last_page_of_entry_.resize(dictionary.size());
    entries_.clear();
    const auto page = static_cast<uint32_t>(pages_ + 1);
    const std::string_view indexes = slots_.column.values.bytes;
    for (size_t at = 0; at < indexes.size(); at += sizeof(uint32_t)) {
      if (const auto entry = sdk::load<uint32_t>(&indexes[at]);
          std::exchange(last_page_of_entry_[entry], page) != page) {
        entries_.push_back(dictionary[entry]);
      }
    }
    return entries_;
  }

  void check_page(const Found& found) {
    const PageHeader& header = reader_.page();
    if (header.data_v2) {
      require(!is_flat() || header.data_v2->nulls == found.nulls, "parquet.count",
              "the page has another count of NULLs than its header");
      compare(header.data_v2->statistics, found, "the page's statistics");
    } else if (header.data) {
      compare(header.data->statistics, found, "the page's statistics");
    }
    if (offsets_) {
      const Extent& bytes = reader_.page_extent();
      require_index(pages_ < offsets_->pages.size() &&
                    offsets_->pages[pages_] ==
                        PageLocation{static_cast<int64_t>(bytes.begin),
                                     static_cast<int32_t>(bytes.end - bytes.begin), total_.rows});
    }
    if (bounds_) {
      check_entry(*bounds_, found);
    }
    total_.bounds.widen(leaf_.type, found.bounds);
    total_.nulls += found.nulls;
    total_.rows += found.rows;
  }

  void check_entry(const ColumnIndex& index, const Found& found) const {
    require_index(pages_ <
                  std::min({index.null_pages.size(), index.mins.size(), index.maxes.size()}));
    Statistics entry;
    if (index.null_counts && pages_ < index.null_counts->size()) {
      entry.null_count = (*index.null_counts)[pages_];
    }
    if (!index.null_pages[pages_]) {
      entry.min = index.mins[pages_];
      entry.max = index.maxes[pages_];
    } else if (found.values > 0 && entry.null_count >= 0) { // a writer with no statistics gives -1
      fail_statistics("the page index", "says that the page has only NULLs, and it has values");
    }
    compare(entry, found, "the page index's statistics");
  }

  void check_totals() const {
    if (static_cast<uint64_t>(total_.rows) != file_.rows_in(group_)) {
      throw Corruption{"parquet.count", fmt::format("the column has {} rows, and its row group {}",
                                                    total_.rows, file_.rows_in(group_))};
    }
    require_index(!offsets_ || offsets_->pages.size() == pages_);
    require_index(!bounds_ || bounds_->null_pages.size() == pages_);
    compare(file_.chunk(group_, leaf_index_).statistics, total_, "the footer's statistics");
  }

  // Writers differ on whether an empty list or an absent parent counts as a NULL.
  bool is_flat() const { return leaf_.max_repetition == 0 && leaf_.max_definition <= 1; }

  void compare(const std::optional<Statistics>& statistics, const Found& found,
               std::string_view whose) const {
    if (!statistics) {
      return;
    }
    if (const int64_t nulls = statistics->null_count.value_or(-1);
        is_flat() && nulls >= 0 && nulls != found.nulls) {
      fail_statistics(whose, fmt::format("count {} NULLs, and there are {}", nulls, found.nulls));
    }
    const Bounds stated = stated_bounds(file_, leaf_index_, *statistics);
    const auto is_below = [&](const std::optional<std::string>& left,
                              const std::optional<std::string>& right) {
      return left && right && is_less(leaf_.type, *left, *right);
    };
    if (is_below(found.bounds.min, stated.min)) {
      fail_statistics(whose, "give a minimum, and a value is below it");
    }
    if (is_below(stated.max, found.bounds.max)) {
      fail_statistics(whose, "give a maximum, and a value is above it");
    }
    if ((statistics->is_min_exact == true && is_below(stated.min, found.bounds.min)) ||
        (statistics->is_max_exact == true && is_below(found.bounds.max, stated.max))) {
      fail_statistics(whose, "give an exact minimum or maximum that no value has");
    }
  }

  const File& file_;
  size_t group_;
  size_t leaf_index_;
  const Leaf& leaf_;
  ChunkReader reader_;
  std::optional<OffsetIndex> offsets_;
  std::optional<ColumnIndex> bounds_;
  Slots slots_;
  std::vector<uint32_t> last_page_of_entry_;
  sdk::ValueList entries_{leaf_.type.width};
  uint64_t pages_ = 0;
  Found total_;
};

} // namespace

PageCounts check_chunk(const File& file, size_t group, size_t leaf) {
  return ChunkCheck(file, group, leaf).run();
}

} // namespace assay::parquet
