#include "tables/gatherer.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "tables/table.hpp"

#include <numeric>

namespace assay::tables {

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

Gatherer::Gatherer(Workspace& workspace, size_t column_count) : places_(workspace) {
  for (size_t slot = 0; slot < column_count; ++slot) {
    columns_.emplace_back(workspace);
  }
}

uint32_t Gatherer::add_run(const assay_batch& batch) {
  const std::lock_guard lock(mutex_);
  if (places_.size() + batch.rows >= max_rows) {
    fail("the table has over {} rows, which is more than can be loaded; split the file",
         with_commas(max_rows - 1));
  }
  const auto first = static_cast<uint32_t>(places_.size());
  runs_.push_back({batch.part, first, static_cast<uint32_t>(batch.rows)});
  places_.grow_to(first + batch.rows);
  for (uint32_t arrival = first; const uint64_t place : std::span(batch.places, batch.rows)) {
    if (high_halves_.empty() || high_halves_.back().second != place >> 32U) [[unlikely]] {
      high_halves_.emplace_back(uint32_t{arrival}, place >> 32U);
    }
    places_[arrival++] = static_cast<uint32_t>(place);
  }
  place_kind_ = batch.place_kind;
  return first;
}

// Each column has one dictionary, so that nothing needs merging later. A thread that finds a column
// busy goes on to the next, and waits only when all that it has left are.
void Gatherer::add(const assay_batch& batch) {
  const uint32_t first = add_run(batch);
  std::vector<uint32_t> waiting(columns_.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  std::vector<uint32_t> codes(batch.rows);
  const auto fill = [&](uint32_t slot) {
    GatheredColumn& column = columns_[slot].gathered;
    column.cells.intern({batch.columns[slot], batch.rows}, codes.data());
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
  const auto after = std::ranges::upper_bound(high_halves_, std::pair(arrival, UINT32_MAX));
  return uint64_t{std::prev(after)->second} << 32U | places_[arrival];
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
    size += cells.text_size() + cells.size() * bytes_per_entry + rows_ * code_width(cells.size());
  }
  return size;
}

} // namespace assay::tables
