#include "tables/gatherer.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "tables/stored.hpp"
#include "tables/table.hpp"

#include <numeric>

namespace assay::tables {
namespace {

void intern_values(Interner& interner, const sdk::ColumnView& column, std::span<uint32_t> codes) {
  std::array<assay_cell, 512> cells;
  const sdk::DataType type = column.type;
  const sdk::ArrayView values = column.values;
  for (size_t first = 0; first < codes.size(); first += cells.size()) {
    const size_t count = std::min(cells.size(), codes.size() - first);
    for (size_t at = 0; at < count; ++at) {
      cells[at] = values.is_null(first + at) ? assay_cell{} : stored_cell(type, values[first + at]);
    }
    interner.intern({cells.data(), count}, &codes[first]);
  }
}

// NaN and the infinities are text, and so odd cells.
void intern_numerals(Interner& interner, const sdk::ColumnView& column, std::span<uint32_t> codes) {
  std::vector<assay_cell> cells(codes.size());
  for (size_t row = 0; row < codes.size(); ++row) {
    if (const std::optional<std::string_view> text = column[row]) {
      cells[row] = stored_cell(column.type, *text);
      if (text->find_first_of("0123456789") != std::string_view::npos) {
        cells[row].kind = ASSAY_CELL_NUMBER;
      }
    }
  }
  interner.intern(cells, codes.data());
}

// Only the entries that rows have are interned, each once.
void intern_indexes(Interner& interner, const sdk::ColumnView& column, sdk::ArrayView indexes,
                    std::span<uint32_t> known, std::span<uint32_t> codes) {
  std::vector<uint32_t> new_entries;
  std::vector<assay_cell> cells;
  for (size_t row = 0; row < codes.size(); ++row) {
    const auto entry = indexes.number<uint32_t>(row);
    if (!indexes.is_null(row) && known[entry] == 0 && !column.values.is_null(entry)) [[unlikely]] {
      known[entry] = UINT32_MAX;
      new_entries.push_back(entry);
      cells.push_back(stored_cell(column.type, column.values[entry]));
    }
  }
  interner.intern(cells, codes.data());
  for (size_t at = 0; at < new_entries.size(); ++at) {
    known[new_entries[at]] = codes[at];
  }
  for (size_t row = 0; row < codes.size(); ++row) {
    codes[row] = indexes.is_null(row) ? 0 : known[indexes.number<uint32_t>(row)];
  }
}

} // namespace

void RowCodes::set(size_t first, std::span<const uint32_t> codes, uint32_t code_count) {
  if (code_width(code_count) > width_) {
    const size_t rows = bytes_.size() / width_;
    RowCodes wider(*workspace_);
    wider.width_ = code_width(code_count);
    wider.bytes_.grow_to(rows * wider.width_);
    with([&](const auto* from) { wider.with([&](auto* to) { std::copy_n(from, rows, to); }); });
    *this = std::move(wider);
  }
  bytes_.grow_to((first + codes.size()) * width_);
  with([&](auto* all) { std::copy(codes.begin(), codes.end(), all + first); });
}

void GatheredColumn::intern_numbers() {
  std::vector<std::string> spellings(PlainNumbers::chunk_size);
  std::array<assay_cell, PlainNumbers::chunk_size> spelled;
  std::array<uint32_t, PlainNumbers::chunk_size> given;
  const PlainNumbers all = std::exchange(numbers, std::nullopt).value();
  all.for_each_chunk([&](size_t first, std::span<int64_t> chunk) {
    for (size_t row = 0; row < chunk.size(); ++row) {
      spelled[row] = all.cell(chunk[row], spellings[row]);
    }
    cells.intern({spelled.data(), chunk.size()}, given.data());
    codes.set(first, {given.data(), chunk.size()}, cells.size());
    return true;
  });
}

Gatherer::Gatherer(Workspace& workspace, size_t column_count, const Types& stored_types)
    : workspace_(workspace), places_(workspace) {
  for (size_t slot = 0; slot < column_count; ++slot) {
    columns_.emplace_back(workspace);
    if (!stored_types.empty()) {
      columns_.back().gathered.stored_type = stored_types[slot];
    }
  }
}

void Gatherer::allow_plain(size_t slot) {
  GatheredColumn& column = columns_[slot].gathered;
  column.cells.allow_repeats();
  if (!column.stored_type || PlainNumbers::takes(*column.stored_type)) {
    column.numbers.emplace(workspace_, column.stored_type);
  }
}

uint32_t Gatherer::start_run(uint64_t part, uint64_t rows) {
  if (arrived_ + rows >= max_rows) {
    fail("the table has over {} rows, which is more than can be loaded; split the file",
         with_commas(max_rows - 1));
  }
  runs_.push_back({part, arrived_, static_cast<uint32_t>(rows)});
  return std::exchange(arrived_, arrived_ + rows);
}

uint32_t Gatherer::add_run(const TypedBatch& batch) {
  const std::lock_guard lock(mutex_);
  const uint32_t first = start_run(batch.part, batch.rows);
  bases_.emplace_back(first, batch.first_row + 1);
  return first;
}

uint32_t Gatherer::add_run(const assay_batch& batch) {
  const std::lock_guard lock(mutex_);
  const uint32_t first = start_run(batch.part, batch.rows);
  places_.grow_to(arrived_);
  for (uint32_t arrival = first; const uint64_t place : std::span(batch.places, batch.rows)) {
    const uint64_t base = place >> 32U << 32U;
    if (bases_.empty() || bases_.back().second != base) [[unlikely]] {
      bases_.emplace_back(uint32_t{arrival}, base);
    }
    places_[arrival++] = static_cast<uint32_t>(place);
  }
  place_kind_ = batch.place_kind;
  return first;
}

// Each column has one dictionary, so that nothing needs merging later. A thread that finds a column
// busy goes on to the next, and waits only when all that it has left are.
template <typename AddNumbers, typename Code>
void Gatherer::fill_columns(uint32_t first, size_t rows, AddNumbers add_numbers, Code code) {
  std::vector<uint32_t> waiting(columns_.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  std::vector<uint32_t> codes(rows);
  const auto fill = [&](uint32_t slot) {
    GatheredColumn& column = columns_[slot].gathered;
    if (column.numbers) {
      if (add_numbers(*column.numbers, slot)) {
        return;
      }
      column.intern_numbers();
    }
    code(columns_[slot], slot, std::span(codes));
    column.codes.set(first, codes, column.cells.size());
  };
  const auto try_to_fill = [&](uint32_t slot) {
    const std::unique_lock lock(columns_[slot].mutex, std::try_to_lock);
    if (lock) {
      fill(slot);
    }
    return lock.owns_lock();
  };
  // A column is busy for microseconds, which is less than it costs to sleep.
  constexpr size_t tries_before_sleep = 2000;
  for (size_t tries = 0; !waiting.empty() && tries < tries_before_sleep; ++tries) {
    std::erase_if(waiting, try_to_fill);
  }
  for (const uint32_t slot : waiting) {
    const std::lock_guard lock(columns_[slot].mutex);
    fill(slot);
  }
}

void Gatherer::add(const assay_batch& batch) {
  const uint32_t first = add_run(batch);
  const auto cells = [&](uint32_t slot) { return std::span(batch.columns[slot], batch.rows); };
  fill_columns(
      first, batch.rows,
      [&](PlainNumbers& numbers, uint32_t slot) { return numbers.add(first, cells(slot)); },
      [&](Guarded& column, uint32_t slot, std::span<uint32_t> codes) {
        column.gathered.cells.intern(cells(slot), codes.data());
      });
}

void Gatherer::add(const TypedBatch& batch) {
  const auto code = [&](Guarded& column, uint32_t slot, std::span<uint32_t> codes) {
    const sdk::ColumnView& given = batch.columns[slot];
    if (!column.gathered.stored_type) {
      intern_numerals(column.gathered.cells, given, codes);
      return;
    }
    if (!given.indexes) {
      intern_values(column.gathered.cells, given, codes);
      return;
    }
    Dictionary& known = column.dictionaries[std::this_thread::get_id()];
    if (known.part != batch.part || known.codes.size() != given.values.size()) {
      known.part = batch.part;
      known.codes.assign(given.values.size(), 0);
    }
    intern_indexes(column.gathered.cells, given, *given.indexes, known.codes, codes);
  };
  const uint32_t first = add_run(batch);
  const auto add_numbers = [&](PlainNumbers& numbers, uint32_t slot) {
    return columns_[slot].gathered.stored_type &&
           numbers.add(first, batch.columns[slot], batch.rows);
  };
  fill_columns(first, batch.rows, add_numbers, code);
}

void Gatherer::finish(uint64_t row_limit) {
  std::stable_sort(runs_.begin(), runs_.end(),
                   [](const Run& left, const Run& right) { return left.part < right.part; });
  for (Run& run : runs_) {
    run.size = std::min<uint64_t>(run.size, row_limit - rows_);
    rows_ += run.size;
  }
  for (Guarded& column : columns_) {
    column.gathered.cells.close();
  }
}

uint64_t Gatherer::place(uint32_t arrival) const {
  const auto [start, base] =
      *std::prev(std::ranges::upper_bound(bases_, std::pair(arrival, UINT64_MAX)));
  return base + (places_.size() > 0 ? places_[arrival] : arrival - start);
}

std::vector<uint32_t> Gatherer::cell_counts() const {
  std::vector<uint32_t> counts;
  for (const Guarded& column : columns_) {
    counts.push_back(column.gathered.cells.size());
  }
  return counts;
}

uint64_t Gatherer::expected_size() const {
  constexpr uint64_t bytes_per_entry = 13;
  uint64_t size = 0;
  for (const Guarded& column : columns_) {
    const Interner& cells = column.gathered.cells;
    const std::optional<PlainNumbers>& numbers = column.gathered.numbers;
    size += numbers ? numbers->byte_count()
                    : cells.text_size() + cells.size() * bytes_per_entry +
                          rows_ * code_width(cells.size());
  }
  return size;
}

} // namespace assay::tables
